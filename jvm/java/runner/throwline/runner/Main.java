package throwline.runner;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.OutputStreamWriter;
import java.io.Writer;
import java.net.InetAddress;
import java.net.Socket;
import java.net.URLClassLoader;
import java.nio.charset.StandardCharsets;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;

/**
 * The runner JVM: runs one test class per request, serves a search or replays statements, and reports over
 * a socket, which no test's output can reach. It loads on Java 8 and uses no library but the project's own test framework.
 */
public final class Main {
    private Main() {}

    public static void main(String[] args) throws IOException, InterruptedException {
        try (Socket socket = new Socket(InetAddress.getByAddress(new byte[] {127, 0, 0, 1}), Integer.parseInt(args[0]))) {
            socket.setTcpNoDelay(true);
            Writer out = new OutputStreamWriter(socket.getOutputStream(), StandardCharsets.UTF_8);
            out.write(args[1] + "\n");
            out.flush();
            BlockingQueue<Request> requests = listen(socket);
            Reporter reporter = new Reporter(out);
            Request first = requests.take();
            if (first.has("nodes")) {
                Explorer explorer = new Explorer(first, reporter);
                while (true) {
                    explorer.serve(requests.take());
                }
            }
            Replayer replayer = first.has("case") ? new Replayer(reporter) : null;
            for (Request request = first; true; request = requests.take()) {
                if (replayer == null) {
                    serve(request, reporter);
                } else {
                    replayer.serve(request);
                }
            }
        }
    }

    /** Reads on a thread of its own, so that this JVM ends with throwline even while a test hangs. */
    private static BlockingQueue<Request> listen(Socket socket) throws IOException {
        BufferedReader in = new BufferedReader(new InputStreamReader(socket.getInputStream(), StandardCharsets.UTF_8));
        BlockingQueue<Request> requests = new LinkedBlockingQueue<>();
        Thread reader = new Thread(() -> {
            try {
                for (Request request = Request.read(in); request != null; request = Request.read(in)) {
                    requests.add(request);
                }
            } catch (IOException closed) {
                // The same as the end of the stream: throwline is gone.
            }
            Runtime.getRuntime().halt(0);
        }, "throwline-control");
        reader.setDaemon(true);
        reader.start();
        return requests;
    }

    private static void serve(Request request, Reporter reporter) throws IOException {
        Aftermath aftermath = new Aftermath(request);
        ClassLoader shared = Main.class.getClassLoader();
        String problem = null;
        try (URLClassLoader fresh = request.loader()) {
            ClassLoader loader = request.has("load") ? fresh : shared;
            Thread.currentThread().setContextClassLoader(loader);
            reporter.begin(request);
            Class<?> testClass = Class.forName(request.one("class"), false, loader);
            if (testClass == EdgeCases.class) {
                EdgeCases.run(request, reporter);
            } else if (request.has("platform")) {
                PlatformDriver.run(testClass, request, reporter);
            } else if (request.has("testng")) {
                TestNgDriver.run(testClass, request, reporter);
            } else {
                JUnit4Driver.run(testClass, request, reporter);
            }
        } catch (Throwable failure) {
            problem = Reporter.describe(failure);
        }
        Thread.interrupted();
        reporter.done(problem, aftermath.toJson(), aftermath.cleanUp());
    }
}
