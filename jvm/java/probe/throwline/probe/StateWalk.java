package throwline.probe;

import java.lang.reflect.Array;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.util.AbstractMap;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.BiPredicate;
import java.util.logging.Logger;
import java.util.regex.Pattern;
import throwline.probe.StatePlace.Strictness;

/**
 * Finds the cells that some fields or objects lead to. It follows the objects of the project and of its libraries,
 * arrays, and the JDK's collections and holders.
 */
final class StateWalk {
    /** Past this, the rest of a huge array is taken to be constant. */
    private static final int MAX_ELEMENTS = 200_000;
    private static final Pattern READ_ONLY = Pattern.compile("Immutable|Unmodifiable|Empty|Singleton");

    final List<StateCell> cells = new ArrayList<>();
    /** The places that hold something other than a table or a constant. */
    final List<StatePlace> changeable = new ArrayList<>();
    /** The values of static final fields. */
    final List<Object> constants = new ArrayList<>();
    /** The objects that are yet to be visited, each with the way to it. */
    private final Deque<Map.Entry<Object, StatePlace>> waiting = new ArrayDeque<>();
    private final BiPredicate<Object, StatePlace> enters;

    /** {@code enters} is asked before each object is visited, and keeps the walk from going round in circles. */
    StateWalk(BiPredicate<Object, StatePlace> enters) {
        this.enters = enters;
    }

    void startAtStaticFields(Class<?> type) {
        for (Field field : fields(type, true)) {
            if (Modifier.isFinal(field.getModifiers())) {
                constants.add(read(null, field));
            }
            addField(null, field, StatePlace.of(field));
        }
    }

    void follow(Object value, StatePlace place) {
        if (value != null && !StateCell.isValue(value) && enters.test(value, place)) {
            waiting.add(new AbstractMap.SimpleEntry<>(value, place));
        }
    }

    void finish() {
        while (!waiting.isEmpty()) {
            Map.Entry<Object, StatePlace> next = waiting.remove();
            visit(next.getKey(), next.getValue());
        }
    }

    private void addField(Object object, Field field, StatePlace place) {
        if (Modifier.isFinal(field.getModifiers())) {
            follow(read(object, field), place);
        } else {
            changeable.add(place);
            add(StateCell.ofValue(place, () -> read(object, field)));
        }
    }

    private void visit(Object object, StatePlace place) {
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
                changeable.add(place);
            }
            add(StateCell.ofContents(place, object));
        } else if (isHolder(object) && !(place.strictness == Strictness.NO_CHANGE && makesItsValue(object))) {
            changeable.add(place);
            add(StateCell.ofValue(place, () -> held(object)));
        }
    }

    private void add(StateCell cell) {
        cells.add(cell);
        for (Object part : cell.partsBefore()) {
            follow(part, cell.place);
        }
    }

    private static boolean isHolder(Object object) {
        return object instanceof AtomicReference || object instanceof AtomicBoolean || object instanceof AtomicInteger
                || object instanceof AtomicLong || object instanceof LongAdder || object instanceof ThreadLocal
                || object instanceof ExecutorService || object instanceof Logger;
    }

    /** Reading such a thread-local runs its library's code, which may need a class that is not yet initialised. */
    private static boolean makesItsValue(Object holder) {
        return holder instanceof ThreadLocal && holder.getClass() != ThreadLocal.class
                && holder.getClass() != InheritableThreadLocal.class;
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
        } else if (holder instanceof Logger) {
            Logger logger = (Logger) holder;
            return logger.getLevel() + " " + logger.getUseParentHandlers() + " " + (logger.getFilter() == null) + " "
                    + logger.getHandlers().length;
        }
        return ((Number) holder).longValue();
    }

    private static List<Object> elements(Object array) {
        List<Object> elements = new ArrayList<>();
        for (int at = 0; at < Math.min(Array.getLength(array), MAX_ELEMENTS); at++) {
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
