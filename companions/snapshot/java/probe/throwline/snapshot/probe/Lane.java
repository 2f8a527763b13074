package throwline.snapshot.probe;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** What one thread did at the boundary during one test or static initialiser. */
final class Lane {
    private static final int MAX_PER_SITE = 64;
    private static final int MAX_INTERACTIONS = 5000;
    /** Counted from this class: {@code isCalledByLibrary}, {@code callback}, the probe, the client's method. */
    private static final int CALLER_FRAME = 4;

    /** The lanes of its test; null for an initialiser's. */
    final List<Lane> test;
    final Thread thread = Thread.currentThread();
    final Identities identities = new Identities();
    final GivenStreams streams = new GivenStreams();
    String initialisedClass;
    Lane interrupted;
    volatile boolean hasSkipped;
    /** The innermost interaction that has not ended. */
    Interaction open;
    /** Reading a class's fields can run a client's class loader. */
    boolean isDescribing;

    private final List<Interaction> interactions = new ArrayList<>();
    private int[] counts = new int[0];

    Lane(List<Lane> test) {
        this.test = test;
    }

    Interaction call(int site, int signature, Object receiver) {
        return admits(site) ? add(new Interaction(this, site, signature, receiver, false, true)) : null;
    }

    Interaction callback(int site, int signature, Object receiver, boolean isDeclared) {
        if (isDescribing) {
            return null;
        } else if (open == null || open.isCallback) {
            boolean isCalled = isDeclared && admits(site) && isCalledByLibrary();
            return isCalled ? add(new Interaction(this, site, signature, receiver, true, true)) : null;
        }
        boolean isOwnCall = open.withdrawIfAnsweredBy(signature, receiver);
        boolean isRecorded = !isOwnCall && admits(site);
        // One that is not recorded still shows that control is back with the client.
        Interaction callback = new Interaction(this, site, signature, receiver, true, isRecorded);
        return isRecorded ? add(callback) : callback;
    }

    /** The JSON of each interaction that has ended. */
    synchronized List<String> recorded() {
        List<String> list = new ArrayList<>();
        for (Interaction interaction : interactions) {
            String json = interaction.json;
            if (json != null) {
                list.add(json);
            }
        }
        return list;
    }

    private synchronized Interaction add(Interaction interaction) {
        interactions.add(interaction);
        return interaction;
    }

    private boolean admits(int site) {
        if (isDescribing) {
            return false;
        } else if (site >= counts.length) {
            counts = Arrays.copyOf(counts, site + site / 2 + 1);
        }
        // Past the test's limit, a place is still recorded once, so that it counts as reached.
        if (counts[site] >= (interactions.size() < MAX_INTERACTIONS ? MAX_PER_SITE : 1)) {
            if (!hasSkipped) {
                hasSkipped = true;
            }
            return false;
        }
        counts[site]++;
        return true;
    }

    private static boolean isCalledByLibrary() {
        StackTraceElement[] stack = new Throwable().getStackTrace();
        int caller = CALLER_FRAME;
        // A bridge method has the name of the method that it leads to.
        while (caller < stack.length && stack[caller].getClassName().equals(stack[caller - 1].getClassName())
                && stack[caller].getMethodName().equals(stack[caller - 1].getMethodName())) {
            caller++;
        }
        return caller < stack.length && Origin.isLibrarys(stack[caller].getClassName());
    }
}
