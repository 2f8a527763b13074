package throwline.probe;

import java.util.ArrayList;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.logging.Logger;
import throwline.probe.StatePlace.Strictness;

/**
 * Notes the static state before a test can change it: what a class's static fields lead to once it is initialised, and
 * an object that is made later once a static method hands it out. It holds no lock while project code may run.
 */
public final class StaticState {
    /** For each strictness, so that a huge library cannot crowd the project out. The rest is taken to be constant. */
    private static final int MAX_OBJECTS = 200_000;
    /** A method that has so often returned an object that nothing static leads to is taken for a plain factory. */
    private static final int MAX_VAIN_SEARCHES = 2;
    private static final int MAX_SEARCHES = 200;

    private static final List<Class<?>> CLASSES = new ArrayList<>();
    private static final List<StateCell> CELLS = new ArrayList<>();
    /** The strictest way to each object that has been noted. */
    private static final Map<Object, StatePlace> NOTED = new IdentityHashMap<>();
    private static final Set<Object> CONSTANTS = Collections.newSetFromMap(new IdentityHashMap<>());
    private static final Set<String> CHANGEABLE = new TreeSet<>();
    private static final Map<String, Integer> VAIN_SEARCHES = new ConcurrentHashMap<>();
    /** A search reads collections, which may run project code, which would start another search. */
    private static final AtomicBoolean IS_SEARCHING = new AtomicBoolean();

    private static volatile boolean isOn;
    private static volatile int searches;
    private static int[] objectCounts;

    private StaticState() {}

    /** Takes the state as it is now for the state before. */
    public static void begin(boolean watches) {
        List<Class<?>> known;
        synchronized (CELLS) {
            known = new ArrayList<>(CLASSES);
            CLASSES.clear();
            CELLS.clear();
            NOTED.clear();
            objectCounts = new int[Strictness.values().length];
        }
        VAIN_SEARCHES.clear();
        searches = 0;
        isOn = watches;
        known.forEach(StaticState::initialised);
    }

    /** Forgets the changes so far. */
    public static void beginAgain() {
        if (isOn) {
            begin(true);
        }
    }

    /** The first thing that a method of a candidate's class does, if it is a test. */
    public static void bodyBegins() {
        cells().forEach(StateCell::bodyBegins);
    }

    /** The last thing that such a method does, unless it throws. */
    public static void bodyEnds() {
        cells().forEach(StateCell::bodyEnds);
    }

    /** The last thing that a watched class's initialiser does. */
    public static void initialised(Class<?> type) {
        if (!isOn) {
            return;
        }
        StateWalk walk = new StateWalk(StaticState::claim);
        walk.startAtStaticFields(type);
        note(walk);
        synchronized (CELLS) {
            CLASSES.add(type);
        }
    }

    /** Called with what a static method returned to the project. It may be a lazy singleton, or a logger. */
    public static void handedOut(Object value, String method) {
        if (!isOn || value == null || searches >= MAX_SEARCHES || VAIN_SEARCHES.getOrDefault(method, 0) >= MAX_VAIN_SEARCHES) {
            return;
        }
        StatePlace place = value instanceof Logger ? StatePlace.ofJdkLogger() : placeOf(value);
        if (place == null && IS_SEARCHING.compareAndSet(false, true)) {
            try {
                searches++;
                place = searchNewState(value);
            } finally {
                IS_SEARCHING.set(false);
            }
            if (place == null) {
                VAIN_SEARCHES.merge(method, 1, Integer::sum);
            }
        }
        if (place != null) {
            StateWalk walk = new StateWalk(StaticState::claim);
            walk.follow(value, place.handedOut());
            note(walk);
        }
    }

    public static List<StateCell> cells() {
        synchronized (CELLS) {
            return new ArrayList<>(CELLS);
        }
    }

    /** The classes that have static state which can change, or whose objects are such state. */
    public static List<String> changeableClasses() {
        synchronized (CELLS) {
            return new ArrayList<>(CHANGEABLE);
        }
    }

    /** Whether a static final field holds it, as one holds each level of a logger. */
    static boolean isConstant(Object object) {
        synchronized (CELLS) {
            return CONSTANTS.contains(object);
        }
    }

    /** The way to an object among those that the static state has gained since it was noted, or null. */
    private static StatePlace searchNewState(Object wanted) {
        Map<Object, StatePlace> gained = new IdentityHashMap<>();
        StateWalk walk = new StateWalk((object, place) -> !gained.containsKey(wanted) && gained.size() < MAX_OBJECTS
                && placeOf(object) == null && gained.putIfAbsent(object, place) == null);
        for (StateCell cell : cells()) {
            if (cell.canLeadToObjects()) {
                for (Object part : cell.partsNow()) {
                    walk.follow(part, cell.place);
                }
            }
        }
        walk.finish();
        return gained.get(wanted);
    }

    private static StatePlace placeOf(Object object) {
        synchronized (CELLS) {
            return NOTED.get(object);
        }
    }

    /** An object is noted once, and again when a way is found on which more of its changes count. */
    private static boolean claim(Object object, StatePlace place) {
        synchronized (CELLS) {
            if (!place.isStricterThan(NOTED.get(object)) || objectCounts[place.strictness.ordinal()] >= MAX_OBJECTS) {
                return false;
            }
            objectCounts[place.strictness.ordinal()]++;
            NOTED.put(object, place);
            return true;
        }
    }

    private static void note(StateWalk walk) {
        walk.finish();
        synchronized (CELLS) {
            CELLS.addAll(walk.cells);
            CONSTANTS.addAll(walk.constants);
            for (StatePlace place : walk.changeable) {
                if (place.strictness != Strictness.NO_CHANGE) {
                    CHANGEABLE.addAll(place.classes());
                }
            }
        }
    }
}
