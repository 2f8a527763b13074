package throwline.probe;

import java.lang.ref.SoftReference;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import throwline.probe.StatePlace.Strictness;

/** One changeable part of the static state, with what it held before: a field, a holder, an array or a collection. */
public final class StateCell {
    /** A flag or number with such a name belongs to a lazy initialisation. */
    private static final String LAZY_NAMES = "(?i).*\\.[^.]*(init|load|cache|hash|comput|warned|logged)[^.]*";

    /** From the most harmless on. */
    public enum Change {
        /** A collection gained elements and lost none, as a cache does, or a library's machinery moved. */
        GROWN,
        /** What was empty has a value, as after a lazy initialisation. */
        FILLED,
        /** A number went up, as a counter does. */
        RAISED,
        OVERWRITTEN
    }

    public final StatePlace place;
    private final Supplier<List<Object>> reader;
    /** The cell has so many parts to an element, and may gain elements; 0 if its slots are fixed. */
    private final int partsPerElement;
    private final List<Object> before;
    /** What it held when the test method began. */
    private List<Object> beforeBody;
    private boolean hasSeenBodyEnd;
    private boolean isChangedByBody;

    private StateCell(StatePlace place, int partsPerElement, Supplier<List<Object>> reader) {
        this.place = place;
        this.partsPerElement = partsPerElement;
        this.reader = reader;
        this.before = partsNow();
        this.beforeBody = before;
    }

    static StateCell ofValue(StatePlace place, Supplier<Object> reader) {
        return ofSlots(place, () -> Collections.singletonList(reader.get()));
    }

    static StateCell ofSlots(StatePlace place, Supplier<List<Object>> reader) {
        return new StateCell(place, 0, reader);
    }

    static StateCell ofContents(StatePlace place, Object container) {
        if (container instanceof Collection) {
            return new StateCell(place, 1, () -> new ArrayList<>((Collection<?>) container));
        }
        return new StateCell(place, 2, () -> {
            List<Object> parts = new ArrayList<>();
            ((Map<?, ?>) container).forEach((key, value) -> parts.addAll(Arrays.asList(key, value)));
            return parts;
        });
    }

    /** Such an object is compared by its value, and any other by its identity. */
    static boolean isValue(Object object) {
        return object instanceof String || object instanceof Boolean || object instanceof Character
                || object instanceof Number && (object.getClass().getName().startsWith("java.lang.")
                        || object.getClass().getName().startsWith("java.math."));
    }

    List<Object> partsBefore() {
        return before;
    }

    /** False for a number, a flag or a table of them, which would be costly to read again and again. */
    boolean canLeadToObjects() {
        return partsPerElement > 0 || !before.isEmpty() && !isValue(before.get(0));
    }

    /** Null if it is as it was. */
    public Change change() {
        List<Object> now = partsNow();
        Change change = compare(before, now);
        if (change == null || place.strictness == Strictness.ANY_CHANGE) {
            return change;
        }
        return place.strictness == Strictness.SETTINGS && isSetting(now) ? change : Change.GROWN;
    }

    void bodyBegins() {
        List<Object> now = partsNow();
        // Most cells never change, and then need no second copy.
        beforeBody = compare(before, now) == null ? before : now;
    }

    void bodyEnds() {
        hasSeenBodyEnd = true;
        isChangedByBody |= compare(beforeBody, partsNow()) != null;
    }

    /** Whether the test method left it alone, so that any change is the work of its class's set-up or tear-down. */
    public boolean isLeftAloneByBody() {
        return hasSeenBodyEnd && !isChangedByBody;
    }

    /** A flag or a mode is one, even where the library has no setter for it. */
    private boolean isSetting(List<Object> now) {
        if (partsPerElement > 0 || now.size() != 1) {
            return false;
        }
        return now.get(0) instanceof Boolean || now.get(0) instanceof Enum || place.isLibrarySetting();
    }

    private Change compare(List<Object> old, List<Object> now) {
        if (partsPerElement > 0) {
            if (now.size() < old.size() || !new HashSet<>(elements(now)).containsAll(elements(old))) {
                return hasOnlyLoaded(old, now) ? Change.GROWN : Change.OVERWRITTEN;
            }
            return now.size() > old.size() ? Change.GROWN : null;
        }
        Change worst = null;
        for (int slot = 0; slot < Math.min(old.size(), now.size()); slot++) {
            Change change = change(old.get(slot), now.get(slot));
            if (change != null && (worst == null || change.compareTo(worst) > 0)) {
                worst = change;
            }
        }
        return worst;
    }

    /** Joda-Time maps each zone to its file's name, and puts the zone itself there, softly held, once it has read that. */
    private boolean hasOnlyLoaded(List<Object> old, List<Object> now) {
        if (partsPerElement != 2 || now.size() != old.size()) {
            return false;
        }
        for (int at = 0; at < now.size(); at++) {
            boolean isLoaded = at % 2 == 1 && old.get(at) instanceof String && now.get(at) instanceof SoftReference;
            if (old.get(at) != now.get(at) && !isLoaded) {
                return false;
            }
        }
        return true;
    }

    private Change change(Object old, Object now) {
        if (old == now || isValue(old) && old.equals(now)) {
            return null;
        } else if (isValue(old) && !(old instanceof String) && place.name().matches(LAZY_NAMES) && old.toString().matches("false|0|-1")) {
            return Change.FILLED;
        } else if ((old != null || isValue(now) || StaticState.isConstant(now)) && place.isLibrarySetting()) {
            return Change.OVERWRITTEN;
        } else if (old == null) {
            // A literal or a constant was handed in, where a lazy initialisation would have computed something.
            boolean isLiteral = now instanceof String && new String((String) now).intern() == now;
            return isLiteral || now instanceof Enum ? Change.OVERWRITTEN : Change.FILLED;
        } else if (place.isInLibraryObject() && old instanceof Number && ((Number) old).longValue() == 0) {
            // A library's object counts what it has stored.
            return Change.FILLED;
        } else if ((old instanceof Integer || old instanceof Long) && now instanceof Number) {
            return ((Number) now).longValue() > ((Number) old).longValue() ? Change.RAISED : Change.OVERWRITTEN;
        }
        return Change.OVERWRITTEN;
    }

    private List<Object> elements(List<Object> parts) {
        List<Object> comparable = new ArrayList<>();
        for (Object part : parts) {
            comparable.add(isValue(part) ? part : new Identity(part));
        }
        List<Object> elements = new ArrayList<>();
        for (int at = 0; at < comparable.size(); at += partsPerElement) {
            elements.add(comparable.subList(at, at + partsPerElement));
        }
        return elements;
    }

    List<Object> partsNow() {
        try {
            return reader.get();
        } catch (RuntimeException unreadable) {
            // Another thread is changing it, or it wraps code of the project's that is not ready.
            return Collections.emptyList();
        }
    }

    /** Runs none of the project's own {@code equals}. */
    private static final class Identity {
        private final Object object;

        Identity(Object object) {
            this.object = object;
        }

        @Override
        public boolean equals(Object other) {
            return other instanceof Identity && ((Identity) other).object == object;
        }

        @Override
        public int hashCode() {
            return System.identityHashCode(object);
        }
    }
}
