package throwline.tool;

import com.google.gson.FieldNamingPolicy;
import com.google.gson.Gson;
import com.google.gson.GsonBuilder;
import com.google.gson.JsonDeserializer;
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
import java.nio.file.Path;
import java.util.Map;
import throwline.footprint.Footprint;
import throwline.index.Indexer;
import throwline.inline.CopyCompiler;
import throwline.inline.Statements;

/**
 * The tool JVM: analyses, compiles and places probes, and never runs the project's code. Each
 * request and each answer is one line of JSON on a socket.
 */
public final class Main {
    private static final Gson GSON = new GsonBuilder()
            .setFieldNamingPolicy(FieldNamingPolicy.LOWER_CASE_WITH_UNDERSCORES)
            .registerTypeHierarchyAdapter(Path.class, (JsonDeserializer<Path>) (json, type, context) -> Path.of(json.getAsString()))
            .serializeNulls()
            .create();

    private final TestCompiler compiler = new TestCompiler();
    private final CopyCompiler copies = new CopyCompiler();

    private Main() {}

    public static void main(String[] args) throws IOException {
        ProcessHandle.current().parent().ifPresent(parent -> parent.onExit().thenRun(() -> Runtime.getRuntime().halt(0)));
        try (Socket socket = new Socket(InetAddress.getByAddress(new byte[] {127, 0, 0, 1}), Integer.parseInt(args[0]))) {
            socket.setTcpNoDelay(true);
            BufferedReader in = new BufferedReader(new InputStreamReader(socket.getInputStream(), StandardCharsets.UTF_8));
            Writer out = new OutputStreamWriter(socket.getOutputStream(), StandardCharsets.UTF_8);
            Main tool = new Main();
            send(out, args[1]);
            for (String line = in.readLine(); line != null; line = in.readLine()) {
                send(out, GSON.toJson(tool.answer(line)));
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
            return Map.of("Ok", perform(JsonParser.parseString(line).getAsJsonObject()));
        } catch (IOException | RuntimeException | StackOverflowError | AssertionError failure) {
            return Map.of("Err", failure.toString());
        }
    }

    private Object perform(JsonObject request) throws IOException {
        String operation = request.get("operation").getAsString();
        return switch (operation) {
            case "index" -> Indexer.index(GSON.fromJson(request, Indexer.Request.class));
            case "probe" -> Prober.probe(GSON.fromJson(request, Prober.Request.class));
            case "steer" -> Steerer.steer(GSON.fromJson(request, Steerer.Request.class));
            case "watch" -> Watching.watch(GSON.fromJson(request, Watching.Request.class));
            case "make_agent" -> JdkPatcher.makeAgent(GSON.fromJson(request, JdkPatcher.Request.class));
            case "record" -> CallRecording.add(GSON.fromJson(request, CallRecording.Request.class));
            case "compile" -> compiler.compile(GSON.fromJson(request, TestCompiler.Request.class));
            case "find_targets" -> Statements.findTargets(GSON.fromJson(request, Indexer.Request.class));
            case "copy_tests" -> Statements.copyTests(GSON.fromJson(request, Indexer.Request.class), GSON.fromJson(request, Statements.Tests.class));
            case "compile_copies" -> copies.compile(GSON.fromJson(request, CopyCompiler.Request.class));
            case "cover" -> Covering.cover(GSON.fromJson(request, Covering.Request.class));
            case "footprint" -> Footprint.probe(GSON.fromJson(request, Footprint.Request.class));
            case "jdk_types" -> JdkTypes.list();
            default -> throw new IllegalArgumentException("unknown operation " + operation);
        };
    }
}
