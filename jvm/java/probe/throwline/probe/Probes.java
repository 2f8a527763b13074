package throwline.probe;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;

/**
 * What probed code calls. It sits on the boot class path, so that every class loader finds it and
 * probed classes need no member of their own.
 */
public final class Probes {
    /** A loop that throws for ever must not fill the heap through us. */
    private static final int MAX_KEPT_EXCEPTIONS = 10_000;

    /** Null, unless this class is a copy that a loader has made for itself, as PowerMock's does. */
    private static final Class<?> ORIGINAL = original();

    private static boolean[] entered = new boolean[0];
    private static Hits hits = new Hits(-1);

    private Probes() {}

    /** What happened since the last {@link #take}. */
    public static final class Hits {
        public final BitSet methods = new BitSet();
        public final BitSet throwSites = new BitSet();
        /** The stack at the first entry to each method that has a throw. */
        public final Map<Integer, StackTraceElement[]> stacks = new LinkedHashMap<>();

        private final int target;
        private final Set<Throwable> thrownByTarget = Collections.newSetFromMap(new IdentityHashMap<>());
        private final Set<Throwable> accidentsAtTarget = Collections.newSetFromMap(new IdentityHashMap<>());
        private final List<Throwable> checked = new ArrayList<>();

        private Hits(int target) {
            this.target = target;
        }

        /** The very object that the target threw and the test's check received, or null. */
        public Throwable checkedOfTarget() {
            return checked.stream().filter(thrownByTarget::contains).findFirst().orElse(null);
        }
    }

    public static void enter(int method) {
        boolean[] seen = entered;
        if (method >= seen.length || !seen[method]) {
            firstEntry(method, false);
        }
    }

    public static void enterWithStack(int method) {
        boolean[] seen = entered;
        if (method >= seen.length || !seen[method]) {
            firstEntry(method, true);
        }
    }

    public static void fire(Throwable thrown, int site) {
        fireIf(thrown, true, site);
    }

    /** Unless {@code isMeant}, the statement failed before it had anything to throw; see {@link Intent}. */
    public static void fireIf(Throwable thrown, boolean isMeant, int site) {
        if (isMeant) {
            Intent.thrownByProject(thrown);
        }
        // This may run the project's getCause, so no lock is held.
        boolean isAccident = !isMeant || NullDereferences.explain(thrown);
        if (ORIGINAL == null) {
            record(thrown, site, isAccident);
        } else {
            callOriginal("fireIf", new Class<?>[] {Throwable.class, boolean.class, int.class}, thrown, !isAccident, site);
        }
    }

    public static Consumer<Throwable> fireLater(int site) {
        return thrown -> fire(thrown, site);
    }

    private static synchronized void record(Throwable thrown, int site, boolean isAccident) {
        if (!isAccident) {
            hits.throwSites.set(site);
        }
        Set<Throwable> kept = isAccident ? hits.accidentsAtTarget : hits.thrownByTarget;
        if (site == hits.target && kept.size() < MAX_KEPT_EXCEPTIONS) {
            kept.add(thrown);
        }
    }

    /** What a candidate's assertion received. An accident fails the candidate, so that the verdict names the cause. */
    public static synchronized void check(Throwable received) {
        if (received != null && hits.accidentsAtTarget.contains(received) && !hits.thrownByTarget.contains(received)) {
            throw new AssertionError("its exception comes from a null dereference or a like accident, and not from a real failure");
        }
        if (hits.checked.size() < MAX_KEPT_EXCEPTIONS) {
            hits.checked.add(received);
        }
    }

    /** Returns the hits so far and starts afresh, keeping the exceptions of throw site {@code target}. */
    public static synchronized Hits take(int target) {
        Hits taken = hits;
        hits = new Hits(target);
        NullDereferences.reset(target >= 0);
        Arrays.fill(entered, false);
        return taken;
    }

    private static Class<?> original() {
        try {
            return Probes.class.getClassLoader() == null ? null : Class.forName(Probes.class.getName(), true, null);
        } catch (ClassNotFoundException isTheOnlyOne) {
            return null;
        }
    }

    private static void callOriginal(String name, Class<?>[] types, Object... arguments) {
        try {
            ORIGINAL.getMethod(name, types).invoke(null, arguments);
        } catch (ReflectiveOperationException impossible) {
            throw new IllegalStateException(impossible);
        }
    }

    private static synchronized void firstEntry(int method, boolean withStack) {
        if (ORIGINAL != null) {
            // Without a stack, which would begin with the frames of this detour.
            callOriginal("enter", new Class<?>[] {int.class}, method);
            return;
        }
        if (method >= entered.length) {
            entered = Arrays.copyOf(entered, 2 * method + 64);
        }
        entered[method] = true;
        hits.methods.set(method);
        if (withStack) {
            StackTraceElement[] stack = new Throwable().getStackTrace();
            // The top two frames are this class's own.
            hits.stacks.putIfAbsent(method, Arrays.copyOfRange(stack, Math.min(2, stack.length), stack.length));
        }
    }
}
