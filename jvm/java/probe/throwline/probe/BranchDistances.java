package throwline.probe;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Consumer;

/**
 * What steered code calls during a search: how near one run came to each node, where a node is a
 * method's entry, a handler, a throw, or one outcome of a branch. Only the searching thread counts.
 */
public final class BranchDistances {
    public static final int UNSEEN = Integer.MAX_VALUE;
    private static final int FAR = 1 << 30;
    private static final int MAX_KEPT_EXCEPTIONS = 64;
    /** The making of a message may take so many jumps before the one that led to its throw is forgotten. */
    private static final int JUMPS_KEPT = 32;
    /** Enough for any static initialiser, which runs once and must not fail half-way. */
    private static final long INITIALISER_FUEL = 50_000_000;

    // The relations of the JVM's jumps, in the order of their opcodes.
    private static final int EQUAL = 0;
    private static final int NOT_EQUAL = 1;
    private static final int LESS = 2;
    private static final int GREATER_OR_EQUAL = 3;
    private static final int GREATER = 4;

    public static int[] distance = new int[0];
    /** The nodes whose distance is known, up to {@link #seenCount}. */
    public static int[] seen = new int[0];
    public static int seenCount;
    /** The operands of the nearest comparison at each watched node; null at the others. */
    public static Object[][] operands = new Object[0][];
    public static final List<Throwable> THROWN = new ArrayList<>();
    public static final List<Integer> THROWN_AT = new ArrayList<>();
    /** For each of those, what {@link #jumpsSkippedBefore} gave. */
    public static final List<Integer> JUMPS_SKIPPED = new ArrayList<>();
    /** How many conditional jumps the run has come to, outside class initialisers. */
    public static int jumpCount;

    static Thread searcher;
    /** Counts probes and not time, so that a search goes the same way on every machine. */
    private static long fuel;
    private static long fuelBeforeInitialiser;
    private static int initialisers;
    private static final int[] LATEST_JUMPS = new int[JUMPS_KEPT];
    private static long wideLeft;
    private static long wideRight;
    private static Object leftObject;
    private static Object rightObject;

    private BranchDistances() {}

    public static void begin(int nodes, long allowance) {
        if (distance.length != nodes) {
            distance = new int[nodes];
            seen = new int[nodes];
            operands = new Object[nodes][];
            Arrays.fill(distance, UNSEEN);
        }
        while (seenCount > 0) {
            distance[seen[--seenCount]] = UNSEEN;
        }
        THROWN.clear();
        THROWN_AT.clear();
        JUMPS_SKIPPED.clear();
        jumpCount = 0;
        ComparedValues.forget();
        NullDereferences.reset(true);
        searcher = Thread.currentThread();
        fuel = allowance;
        initialisers = 0;
    }

    public static long fuel() {
        return fuel;
    }

    public static void at(int node) {
        if (spend()) {
            note(node, 0);
        }
    }

    public static void initialiserStarts() {
        if (Thread.currentThread() == searcher && initialisers++ == 0) {
            fuelBeforeInitialiser = fuel;
            fuel = INITIALISER_FUEL;
        }
    }

    public static void initialiserEnds() {
        if (Thread.currentThread() == searcher && --initialisers == 0) {
            fuel = fuelBeforeInitialiser;
        }
    }

    static boolean isInitialising() {
        return initialisers > 0;
    }

    public static void fire(Throwable thrown, int site, int node) {
        fireIf(thrown, true, site, node);
    }

    public static Consumer<Throwable> fireLater(int site, int node) {
        return thrown -> fire(thrown, site, node);
    }

    /** The node after the throw's records a run that got there by accident, which is no hit. */
    public static void fireIf(Throwable thrown, boolean isMeant, int site, int node) {
        if (isMeant) {
            Intent.thrownByProject(thrown);
        }
        boolean isAccident = !isMeant || NullDereferences.explain(thrown);
        if (!spend()) {
            return;
        }
        if (isAccident) {
            note(node + 1, 0);
            return;
        }
        note(node, 0);
        if (THROWN.size() == MAX_KEPT_EXCEPTIONS) {
            THROWN.remove(0);
            THROWN_AT.remove(0);
            JUMPS_SKIPPED.remove(0);
        }
        THROWN.add(thrown);
        THROWN_AT.add(site);
        JUMPS_SKIPPED.add(jumpsSkippedBefore(node));
    }

    /**
     * How many jumps stand in the code between a throw and the last one that the run took on its way there. That tells which
     * side of {@code a || b} held. Nodes are numbered in the order of the code, two for each jump. Null if no jump is near.
     */
    private static Integer jumpsSkippedBefore(int throwNode) {
        for (int at = jumpCount - 1; at >= Math.max(0, jumpCount - JUMPS_KEPT); at--) {
            int between = throwNode - LATEST_JUMPS[at % JUMPS_KEPT] - 2;
            if (between >= 0 && between < 2 * JUMPS_KEPT) {
                return between / 2;
            }
        }
        return null;
    }

    private static boolean spendOnJump(int node) {
        boolean counts = spend();
        if (counts && !isInitialising()) {
            LATEST_JUMPS[jumpCount++ % JUMPS_KEPT] = node;
        }
        return counts;
    }

    /** In each kind of branch, {@code node} is the jump and the next node is the way straight on. */
    public static void ints(int left, int right, int relation, int node) {
        if (spendOnJump(node)) {
            numbers(left, right, relation, node);
        }
    }

    public static int longs(long left, long right) {
        wideLeft = left;
        wideRight = right;
        return Long.compare(left, right);
    }

    /** A jump on the result of {@link #longs}. */
    public static void afterLongs(int relation, int node) {
        if (spendOnJump(node)) {
            numbers(wideLeft, wideRight, relation, node);
        }
    }

    public static void references(Object left, Object right, int relation, int node) {
        if (spendOnJump(node)) {
            boolean jumps = (left == right) == (relation == EQUAL);
            note(jumps ? node : node + 1, 0);
            int other = jumps ? node + 1 : node;
            if (note(other, 1) && left != right && operands[other] != null) {
                operands[other] = new Object[] {left, right};
            }
        }
    }

    /** The operands of a call such as {@code equals}, whose result the next jump tests. */
    public static void texts(Object left, Object right) {
        leftObject = left;
        rightObject = right;
    }

    public static void afterTexts(int result, int relation, int node) {
        if (spendOnJump(node)) {
            Object left = leftObject;
            Object right = rightObject;
            boolean jumps = (result == 0) == (relation == EQUAL);
            boolean areTexts = left instanceof String && right instanceof String;
            note(jumps ? node : node + 1, 0);
            int other = jumps ? node + 1 : node;
            int gap = areTexts && result == 0 ? 1 + mismatch((String) left, (String) right) : 1;
            if (note(other, gap) && areTexts && operands[other] != null) {
                operands[other] = new Object[] {left, right};
            }
        }
    }

    /** {@code keys} holds two chars for each case. The default's node comes after those of the cases. */
    public static void select(int value, String keys, int firstNode) {
        if (spend()) {
            int cases = keys.length() / 2;
            int toDefault = 0;
            for (int i = 0; i < cases; i++) {
                int key = keys.charAt(2 * i) << 16 | keys.charAt(2 * i + 1);
                toDefault |= key == value ? 1 : 0;
                noteNumbers(firstNode + i, gap(value, key), value, key);
            }
            noteNumbers(firstNode + cases, toDefault, value, value);
        }
    }

    private static void numbers(long left, long right, int relation, int node) {
        int gap = gap(left, right);
        int toTrue;
        int toFalse;
        if (relation <= NOT_EQUAL) {
            toTrue = gap;
            toFalse = left == right ? 1 : 0;
        } else if (relation <= GREATER_OR_EQUAL) {
            toTrue = left < right ? 0 : gap + 1;
            toFalse = left < right ? gap : 0;
        } else {
            toTrue = left > right ? 0 : gap + 1;
            toFalse = left > right ? gap : 0;
        }
        boolean isPlain = relation == EQUAL || relation == LESS || relation == GREATER;
        noteNumbers(node, isPlain ? toTrue : toFalse, left, right);
        noteNumbers(node + 1, isPlain ? toFalse : toTrue, left, right);
    }

    private static int gap(long left, long right) {
        long gap = left > right ? left - right : right - left;
        return gap < 0 || gap > FAR ? FAR : (int) gap;
    }

    private static int mismatch(String left, String right) {
        int shared = 0;
        int shorter = Math.min(left.length(), right.length());
        while (shared < shorter && left.charAt(shared) == right.charAt(shared)) {
            shared++;
        }
        return Math.max(left.length(), right.length()) - shared;
    }

    private static void noteNumbers(int node, int gap, long left, long right) {
        if (note(node, gap) && gap > 0 && operands[node] != null) {
            operands[node] = new Object[] {left, right};
        }
    }

    /** Returns whether this is the nearest that the run has come. */
    private static boolean note(int node, int gap) {
        int before = distance[node];
        if (gap >= before) {
            return false;
        }
        if (before == UNSEEN) {
            seen[seenCount++] = node;
        }
        distance[node] = gap;
        return true;
    }

    static boolean spend() {
        if (Thread.currentThread() != searcher) {
            return false;
        }
        if (--fuel < 0) {
            Restrictions.refuse();
        }
        return true;
    }
}
