package throwline.snapshot.probe;

import java.io.IOException;
import java.io.OutputStream;
import java.io.Writer;
import java.lang.ref.WeakReference;
import java.util.ArrayList;
import java.util.List;
import java.util.StringJoiner;

/** The streams that the library was last given. It may keep one, and write to it in any later call. */
final class GivenStreams {
    private static final int MAX_STREAMS = 8;

    private static final class Given {
        final WeakReference<Object> stream;
        long seen;

        Given(Object stream) {
            this.stream = new WeakReference<>(stream);
        }
    }

    private final List<Given> streams = new ArrayList<>();

    void offer(Object value) {
        boolean isStream = value instanceof OutputStream || value instanceof Writer;
        if (isStream && streams.stream().noneMatch(given -> given.stream.get() == value)) {
            if (streams.size() == MAX_STREAMS) {
                streams.remove(0);
            }
            streams.add(new Given(value));
            advance(streams.get(streams.size() - 1), false);
        }
    }

    /** Passes over what the client wrote itself. */
    void mark() {
        for (Given given : streams) {
            advance(given, false);
        }
    }

    /** What each has gained since it was last looked at, as JSON values. */
    StringJoiner written() {
        StringJoiner texts = new StringJoiner(",");
        for (Given given : streams) {
            String text = advance(given, true);
            if (!text.isEmpty()) {
                texts.add(Texts.describe(text, true));
            }
        }
        return texts;
    }

    private static String advance(Given given, boolean isRead) {
        try {
            Sink sink = new Sink(given.stream.get());
            long from = given.seen;
            given.seen = sink.length();
            return isRead && given.seen > from ? sink.text(from, Math.min(given.seen, from + Texts.MOST_READ)) : "";
        } catch (ReflectiveOperationException | IOException | RuntimeException unreadable) {
            return "";
        }
    }
}
