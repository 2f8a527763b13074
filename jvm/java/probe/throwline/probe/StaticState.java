package throwline.probe;

import java.lang.reflect.Array;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.util.AbstractMap;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.Deque;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.atomic.LongAdder;
import java.util.regex.Pattern;
import throwline.probe.StateCell.Place;

/**
 * Notes all that a watched class's static fields lead to, as soon as the class is initialised, and tells afterwards
 * what has changed. It follows the project's own objects, arrays, the JDK's collections and holders, and a few steps
 * into a library's objects.
 */
public final class StaticState {
    /** Past this, the rest of a huge table is taken to be constant. */
    private static final int MAX_OBJECTS = 200_000;
    /** A library's settings lie near its static fields. Further in is its machinery, which changes with any use. */
    private static final int MAX_LIBRARY_STEPS = 2;
    /** A library's field with such a name only saves work. */
    private static final Pattern SAVES_WORK = Pattern.compile("(?i)cach|pool|buf|recycl|memo");
    private static final Pattern READ_ONLY = Pattern.compile("Immutable|Unmodifiable|Empty|Singleton");
    private static final List<Class<?>> CLASSES = new ArrayList<>();
    private static final List<StateCell> CELLS = new ArrayList<>();
    private static final Set<Object> SEEN = Collections.newSetFromMap(new IdentityHashMap<>());
    private static final Set<String> CHANGEABLE = new TreeSet<>();

    private static volatile boolean isOn;

    /** The objects that the walk from one class has yet to visit, each with the way to it. */
    private final Deque<Map.Entry<Object, Place>> waiting = new ArrayDeque<>();
    private final List<StateCell> found = new ArrayList<>();

    private StaticState() {}

    /** Takes the state as it is now for the state before. */
    public static void begin(boolean watches) {
        isOn = watches;
        List<Class<?>> known;
        synchronized (CELLS) {
            known = new ArrayList<>(CLASSES);
            CLASSES.clear();
            CELLS.clear();
            SEEN.clear();
        }
        known.forEach(StaticState::initialised);
    }

    /** The last thing that a watched class's initialiser does. It holds no lock while project code may run. */
    public static void initialised(Class<?> type) {
        if (!isOn) {
            return;
        }
        StaticState walk = new StaticState();
        for (Field field : fields(type, true)) {
            walk.addField(null, field, Place.of(field));
        }
        while (!walk.waiting.isEmpty()) {
            Map.Entry<Object, Place> next = walk.waiting.remove();
            walk.visit(next.getKey(), next.getValue());
        }
        synchronized (CELLS) {
            CLASSES.add(type);
            CELLS.addAll(walk.found);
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

    private void addField(Object object, Field field, Place place) {
        if (place.librarySteps > MAX_LIBRARY_STEPS || place.librarySteps > 0 && SAVES_WORK.matcher(field.getName()).find()) {
            return;
        }
        if (Modifier.isFinal(field.getModifiers())) {
            follow(read(object, field), place);
        } else {
            noteChangeable(place);
            add(StateCell.ofValue(place, () -> read(object, field)));
        }
    }

    private void visit(Object object, Place place) {
        Class<?> type = object.getClass();
        if (type.isArray()) {
            // Arrays of these two are buffers, whose content nobody reads twice.
            if (type != byte[].class && type != char[].class) {
                add(StateCell.ofSlots(place, () -> elements(object)));
            }
            return;
        }
        boolean isContainer = object instanceof Collection || object instanceof Map;
        for (; Origins.isProject(type) || !isContainer && Origins.isLibrary(type); type = type.getSuperclass()) {
            for (Field field : fields(type, false)) {
                addField(object, field, place.through(field));
            }
        }
        // What is left is a library's container, or a class of the JDK's, which the object is or extends.
        boolean isKnown = type.getClassLoader() == null || Origins.isLibrary(type);
        if (!isKnown || Modifier.isAbstract(type.getModifiers()) || type == Object.class) {
            return;
        }
        if (isContainer) {
            if (!READ_ONLY.matcher(type.getName()).find()) {
                noteChangeable(place);
            }
            add(StateCell.ofContents(place, object));
        } else if (isHolder(object)) {
            noteChangeable(place);
            add(StateCell.ofValue(place, () -> held(object)));
        }
    }

    private void add(StateCell cell) {
        found.add(cell);
        for (Object part : cell.parts()) {
            follow(part, cell.place);
        }
    }

    private void follow(Object value, Place place) {
        synchronized (CELLS) {
            if (value != null && !StateCell.isValue(value) && SEEN.size() < MAX_OBJECTS && SEEN.add(value)) {
                waiting.add(new AbstractMap.SimpleEntry<>(value, place));
            }
        }
    }

    private static void noteChangeable(Place place) {
        synchronized (CELLS) {
            CHANGEABLE.addAll(place.classes());
        }
    }

    private static boolean isHolder(Object object) {
        return object instanceof AtomicReference || object instanceof AtomicBoolean || object instanceof AtomicInteger
                || object instanceof AtomicLong || object instanceof LongAdder || object instanceof ThreadLocal
                || object instanceof ExecutorService;
    }

    private static Object held(Object holder) {
        if (holder instanceof AtomicReference) {
            return ((AtomicReference<?>) holder).get();
        } else if (holder instanceof AtomicBoolean) {
            return ((AtomicBoolean) holder).get();
        } else if (holder instanceof ThreadLocal) {
            return ((ThreadLocal<?>) holder).get();
        } else if (holder instanceof ExecutorService) {
            return ((ExecutorService) holder).isShutdown();
        }
        return ((Number) holder).longValue();
    }

    private static List<Object> elements(Object array) {
        List<Object> elements = new ArrayList<>();
        for (int at = 0; at < Math.min(Array.getLength(array), MAX_OBJECTS); at++) {
            elements.add(Array.get(array, at));
        }
        return elements;
    }

    private static List<Field> fields(Class<?> type, boolean areStatic) {
        List<Field> fields = new ArrayList<>();
        try {
            for (Field field : type.getDeclaredFields()) {
                if (Modifier.isStatic(field.getModifiers()) == areStatic && !(areStatic && field.isSynthetic())) {
                    field.setAccessible(true);
                    fields.add(field);
                }
            }
        } catch (LinkageError lacksALibrary) {
            // A field's type is not on the class path, so reflection shows none of them.
        }
        return fields;
    }

    private static Object read(Object object, Field field) {
        try {
            return field.get(object);
        } catch (IllegalAccessException impossible) {
            throw new IllegalStateException(impossible);
        }
    }
}
