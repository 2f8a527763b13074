package throwline.tool;

import com.google.gson.JsonObject;
import com.google.gson.JsonParser;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.OutputStreamWriter;
import java.io.Writer;
import java.net.InetAddress;
import java.net.Socket;
import java.nio.charset.StandardCharsets;
import java.util.Map;
import throwline.index.Indexer;
import throwline.tool.lines.LineTables;

/**
 * The tool JVM: analyses, compiles and places probes, and never runs the project's code. Each
 * request and each answer is one line of JSON on a socket.
 */
public final class Main {
    private final Operations operations = new Operations();

    private Main() {
        operations.add("index", Indexer.Request.class, Indexer::index);
        operations.add("add_lines", LineTables.Request.class, LineTables::add);
        operations.add("probe", Prober.Request.class, Prober::probe);
        operations.add("steer", Steerer.Request.class, Steerer::steer);
        operations.add("watch", Watching.Request.class, Watching::watch);
        operations.add("make_agent", JdkPatcher.Request.class, JdkPatcher::makeAgent);
        operations.add("record", CallRecording.Request.class, CallRecording::add);
        operations.add("compile", TestCompiler.Request.class, new TestCompiler()::compile);
        operations.add("jdk_types", Object.class, nothing -> JdkTypes.list());
    }

    /** Takes the port, the token and, if there is one, the class of an {@link Operations.Extension}. */
    public static void main(String[] args) throws IOException, ReflectiveOperationException {
        ProcessHandle.current().parent().ifPresent(parent -> parent.onExit().thenRun(() -> Runtime.getRuntime().halt(0)));
        try (Socket socket = new Socket(InetAddress.getByAddress(new byte[] {127, 0, 0, 1}), Integer.parseInt(args[0]))) {
            socket.setTcpNoDelay(true);
            BufferedReader in = new BufferedReader(new InputStreamReader(socket.getInputStream(), StandardCharsets.UTF_8));
            Writer out = new OutputStreamWriter(socket.getOutputStream(), StandardCharsets.UTF_8);
            Main tool = new Main();
            if (args.length > 2) {
                Class.forName(args[2]).asSubclass(Operations.Extension.class).getConstructor().newInstance().addTo(tool.operations);
            }
            send(out, args[1]);
            for (String line = in.readLine(); line != null; line = in.readLine()) {
                send(out, Operations.GSON.toJson(tool.answer(line)));
            }
        }
    }

    private static void send(Writer out, String line) throws IOException {
        out.write(line);
        out.write('\n');
        out.flush();
    }

    private Map<String, Object> answer(String line) {
        try {
            JsonObject message = JsonParser.parseString(line).getAsJsonObject();
            return Map.of("Ok", operations.perform(message.get("operation").getAsString(), message.get("request")));
        } catch (IOException | RuntimeException | StackOverflowError | AssertionError failure) {
            return Map.of("Err", failure.toString());
        }
    }
}
