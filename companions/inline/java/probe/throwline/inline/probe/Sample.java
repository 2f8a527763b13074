package throwline.inline.probe;

import java.util.BitSet;
import java.util.StringJoiner;

/** One execution of a target statement: its values, and what it and the rest of its block covered. */
public final class Sample {
    private static final int STATEMENT_PROBES = 2000;
    private static final int CONTEXT_PROBES = 200;

    final Sampler.Site site;

    private final Thread thread = Thread.currentThread();
    private final int last;
    private final int blockEnd;
    private final BitSet own = new BitSet();
    private final BitSet context = new BitSet();
    private Object[] inputs;
    private String[] before;
    private long seenCalls;
    private String outputs;
    private int probesLeft = STATEMENT_PROBES;
    private boolean isSpoilt;

    Sample(Sampler.Site site, int last, int blockEnd) {
        this.site = site;
        this.last = last;
        this.blockEnd = blockEnd;
    }

    /** An input that is a call is null here, and is {@link #seen} when the statement makes it. */
    public void before(Object[] values) {
        inputs = values;
        before = new String[values.length];
        for (int i = 0; i < values.length; i++) {
            before[i] = snapshot(values[i]);
        }
        if (!isSpoilt) {
            Sampler.watch(this);
        }
    }

    /** The outputs are the assigned values, then the inputs at {@code watched} as they now are. */
    public void after(Object[] assigned, int[] watched) {
        StringJoiner values = new StringJoiner(",", "[", "]");
        for (Object value : assigned) {
            values.add(snapshot(value));
        }
        for (int input : watched) {
            values.add(snapshot(inputs[input]));
        }
        if (!isSpoilt) {
            outputs = values.toString();
            probesLeft = CONTEXT_PROBES;
            Sampler.watch(this);
        }
    }

    public static boolean decided(Sample sample, boolean outcome) {
        if (sample != null) {
            sample.after(new Object[] {outcome}, new int[0]);
        }
        return outcome;
    }

    public static <T> T seen(Sample sample, int input, T value) {
        if (sample != null && !sample.isComplete() && (sample.seenCalls & 1L << input) == 0) {
            sample.seenCalls |= 1L << input;
            sample.inputs[input] = value;
            sample.before[input] = sample.snapshot(value);
        }
        return value;
    }

    private String snapshot(Object value) {
        try {
            return isSpoilt ? null : Snapshot.of(value);
        } catch (Snapshot.TooLarge limit) {
            Sampler.refuse(site, limit.getMessage());
        } catch (RuntimeException | LinkageError | StackOverflowError unreadable) {
            Sampler.refuse(site, "cannot be read (" + unreadable.getClass().getName() + ")");
        }
        isSpoilt = true;
        return null;
    }

    boolean isComplete() {
        return outputs != null;
    }

    /** Returns whether it wants more. */
    boolean cover(int probe, int place) {
        if (thread == Thread.currentThread()) {
            if (!isComplete()) {
                own.set(probe);
            } else if (last < place && place <= blockEnd) {
                context.set(probe);
            }
        }
        return --probesLeft > 0;
    }

    String row() {
        return own + "\t" + context + "\t[" + String.join(",", before) + "]\t" + outputs;
    }
}
