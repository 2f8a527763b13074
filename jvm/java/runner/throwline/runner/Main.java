package throwline.runner;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.OutputStreamWriter;
import java.io.Writer;
import java.net.InetAddress;
import java.net.Socket;
import java.nio.charset.StandardCharsets;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;

/**
 * The runner JVM: serves requests in one {@link Role}, and reports over a socket, which no test's output can reach.
 * It loads on Java 8 and uses no library but the project's own test framework.
 */
public final class Main {
    private Main() {}

    /** Takes the port, the token, the role's class and, if there is one, the {@link Listener}'s class. */
    public static void main(String[] args) throws IOException, InterruptedException, ReflectiveOperationException {
        try (Socket socket = new Socket(InetAddress.getByAddress(new byte[] {127, 0, 0, 1}), Integer.parseInt(args[0]))) {
            socket.setTcpNoDelay(true);
            Writer out = new OutputStreamWriter(socket.getOutputStream(), StandardCharsets.UTF_8);
            out.write(args[1] + "\n");
            out.flush();
            BlockingQueue<Request> requests = listen(socket);
            Listener listener = new Listener() {};
            if (args.length > 3) {
                listener = Class.forName(args[3]).asSubclass(Listener.class).getConstructor().newInstance();
            }
            Reporter reporter = new Reporter(out, listener);
            Role role = Class.forName(args[2]).asSubclass(Role.class).getConstructor(Reporter.class).newInstance(reporter);
            while (true) {
                role.serve(requests.take());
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
}
