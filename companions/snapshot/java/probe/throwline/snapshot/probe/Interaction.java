package throwline.snapshot.probe;

import java.util.ArrayList;
import java.util.List;
import java.util.StringJoiner;

/** One crossing of the boundary. It holds the client's objects only until it ends. */
final class Interaction {
    final boolean isCallback;
    /** Null until it has ended, and for ever if it is not recorded. */
    volatile String json;

    private final Lane lane;
    private final Interaction outer;
    private final int site;
    private final int signature;
    private final boolean hasReceiver;
    /** The receiver, if there is one, then the arguments; each with its contents at the start, and as it is shown. */
    private final List<Object> inputs = new ArrayList<>();
    private final List<Description> before = new ArrayList<>();
    private final List<String> shown = new ArrayList<>();
    private boolean isRecorded;
    private boolean hasCalledBack;

    Interaction(Lane lane, int site, int signature, Object receiver, boolean isCallback, boolean isRecorded) {
        this.lane = lane;
        this.site = site;
        this.signature = signature;
        this.isCallback = isCallback;
        this.isRecorded = isRecorded;
        this.hasReceiver = receiver != null;
        this.outer = lane.open;
        if (isRecorded && !isCallback) {
            lane.streams.mark();
        }
        if (hasReceiver) {
            argument(receiver);
        }
        lane.open = this;
    }

    void argument(Object value) {
        if (isRecorded) {
            Description contents = describe(value);
            inputs.add(value);
            before.add(contents);
            shown.add(lane.identities.label(value, contents, true));
            if (!isCallback) {
                lane.streams.offer(value);
            }
        }
    }

    /** A call through the library's type that goes straight to the client's own method has crossed no boundary. */
    boolean withdrawIfAnsweredBy(int calledSignature, Object calledReceiver) {
        boolean isFirst = !hasCalledBack;
        hasCalledBack = true;
        if (!isFirst || calledSignature != signature || !hasReceiver || !isRecorded) {
            return false;
        }
        Origin origin = Origin.of(inputs.get(0).getClass());
        isRecorded = calledReceiver == null ? !(origin.isLambda && origin.side == Origin.Side.CLIENT) : calledReceiver != inputs.get(0);
        return !isRecorded;
    }

    /** {@code ending} is "returns" or "throws", or null for a method without a result. */
    void close(String ending, Object value) {
        lane.open = outer;
        if (isRecorded) {
            int first = hasReceiver ? 1 : 0;
            StringBuilder text = new StringBuilder("{\"site\":").append(site);
            text.append(hasReceiver ? ",\"this\":" + shown.get(0) : "");
            text.append(",\"args\":[").append(String.join(",", shown.subList(first, shown.size()))).append(']');
            if (ending != null) {
                text.append(",\"").append(ending).append("\":").append(lane.identities.label(value, describe(value), isInput(value)));
            }
            if (!isCallback) {
                text.append(",\"changes\":{").append(changes(first)).append("},\"written\":[").append(lane.streams.written()).append(']');
            }
            json = text.append('}').toString();
        }
        inputs.clear();
        before.clear();
        shown.clear();
    }

    private boolean isInput(Object value) {
        return inputs.stream().anyMatch(input -> input == value);
    }

    private StringJoiner changes(int first) {
        StringJoiner changes = new StringJoiner(",");
        for (int i = 0; i < inputs.size(); i++) {
            if (Values.hasIdentity(inputs.get(i))) {
                Description after = describe(inputs.get(i));
                if (!after.readsAs(before.get(i))) {
                    changes.add((i < first ? "\"this\":" : "\"argument " + (i - first + 1) + "\":") + after.json());
                }
            }
        }
        return changes;
    }

    private Description describe(Object value) {
        lane.isDescribing = true;
        try {
            return Values.describe(value);
        } finally {
            lane.isDescribing = false;
        }
    }
}
