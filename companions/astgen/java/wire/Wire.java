package throwline.astgen;

import com.google.gson.Gson;
import com.google.gson.JsonObject;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.OutputStreamWriter;
import java.io.Writer;
import java.net.InetAddress;
import java.net.Socket;
import java.nio.charset.StandardCharsets;
import java.util.Map;

/** The JVM's end of throwline's {@code Service}: each request and each answer is one line of JSON. */
final class Wire {
    static final Gson GSON = new Gson();

    interface Handler {
        Object answer(JsonObject request) throws Exception;
    }

    private Wire() {}

    static void serve(String[] arguments, Handler handler) throws IOException {
        ProcessHandle.current().parent().ifPresent(parent -> parent.onExit().thenRun(() -> Runtime.getRuntime().halt(0)));
        try (Socket socket = new Socket(InetAddress.getByAddress(new byte[] {127, 0, 0, 1}), Integer.parseInt(arguments[0]))) {
            socket.setTcpNoDelay(true);
            BufferedReader in = new BufferedReader(new InputStreamReader(socket.getInputStream(), StandardCharsets.UTF_8));
            Writer out = new OutputStreamWriter(socket.getOutputStream(), StandardCharsets.UTF_8);
            out.append(arguments[1]).append('\n').flush();
            for (String line = in.readLine(); line != null; line = in.readLine()) {
                out.append(GSON.toJson(answer(handler, line))).append('\n').flush();
            }
        }
        Runtime.getRuntime().halt(0);
    }

    private static Map<String, Object> answer(Handler handler, String line) {
        try {
            return Map.of("Ok", handler.answer(GSON.fromJson(line, JsonObject.class)));
        } catch (Exception | StackOverflowError | AssertionError | LinkageError failure) {
            Throwable cause = failure;
            while (cause.getCause() != null) {
                cause = cause.getCause();
            }
            return Map.of("Err", cause.getClass().getName() + place(cause) + "\n" + cause.getMessage());
        }
    }

    private static String place(Throwable thrown) {
        for (StackTraceElement frame : thrown.getStackTrace()) {
            if (frame.getModuleName() == null && !frame.getClassName().endsWith(".Assert")) {
                return " in " + frame.getClassName() + "." + frame.getMethodName();
            }
        }
        return "";
    }
}
