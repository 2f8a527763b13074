package throwline.snapshot.probe;

import java.lang.reflect.Array;
import java.util.AbstractMap;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.concurrent.atomic.AtomicReference;
import java.util.regex.Pattern;

/** The first items of an array, or of a collection that can be read without running anyone's code. */
final class Items {
    private static final int MAX_WRAPPERS = 8;

    private enum Kind {
        ORDERED, HASHED, WRAPPER, OTHER
    }

    private static final Pattern ORDERED = Pattern.compile("java\\.util\\.(concurrent\\.)?(ArrayList|ArrayList\\$SubList|Arrays\\$ArrayList"
            + "|LinkedList|ArrayDeque|Vector|Stack|PriorityQueue|LinkedHash(Map|Set)|LinkedHashMap\\$Linked(KeySet|Values)|TreeMap|EnumMap"
            + "|(Regular|Jumbo)EnumSet|CopyOnWriteArray(List|Set)|ConcurrentLinked(Queue|Deque)|ImmutableCollections\\$(List.*|SubList)"
            + "|Collections\\$(Empty|Singleton)(List|Set|Map)|Collections\\$CopiesList)");
    private static final Pattern HASHED = Pattern.compile("java\\.util\\.(concurrent\\.)?(Hash(Map|Set|table)|HashMap\\$(KeySet|Values)"
            + "|Properties|ConcurrentHashMap(\\$KeySetView)?|ImmutableCollections\\$(Set|Map).*)");
    private static final Pattern WRAPPER = Pattern.compile("java\\.util\\.Collections\\$(Unmodifiable|Synchronized|Checked)[^$]*");
    private static final ClassValue<Kind> KINDS = new ClassValue<Kind>() {
        @Override
        protected Kind computeValue(Class<?> type) {
            String name = type.getName();
            return ORDERED.matcher(name).matches() ? Kind.ORDERED : HASHED.matcher(name).matches() ? Kind.HASHED
                    : WRAPPER.matcher(name).matches() ? Kind.WRAPPER : Kind.OTHER;
        }
    };

    final List<Object> read = new ArrayList<>();
    final int size;
    final boolean isOrdered;
    /** Then each item is an entry. */
    final boolean isMap;

    private Items(int size, boolean isOrdered, boolean isMap) {
        this.size = size;
        this.isOrdered = isOrdered;
        this.isMap = isMap;
    }

    /** Null for anything else, such as a stream or an iterator, which reading would use up. */
    static Items of(Object value, int limit) throws ReflectiveOperationException {
        Class<?> type = value.getClass();
        if (type.isArray()) {
            return ofArray(value, Array.getLength(value), limit);
        } else if (type == Optional.class) {
            return ofArray(new Object[] {((Optional<?>) value).orElse(null)}, ((Optional<?>) value).isPresent() ? 1 : 0, limit);
        } else if (value instanceof AtomicReference) {
            return ofArray(new Object[] {((AtomicReference<?>) value).get()}, 1, limit);
        } else if (!(value instanceof Collection || value instanceof Map)) {
            return null;
        }
        Object inner = value;
        for (int i = 0; i < MAX_WRAPPERS && inner != null && KINDS.get(inner.getClass()) == Kind.WRAPPER; i++) {
            inner = unwrapped(inner);
        }
        Kind kind = inner == null ? Kind.WRAPPER : KINDS.get(inner.getClass());
        if (kind == Kind.WRAPPER || Origin.MOCKED.contains(inner.getClass())) {
            return null;
        } else if (kind == Kind.OTHER) {
            return ofSubclass(inner, limit);
        }
        Collection<?> all = inner instanceof Map ? ((Map<?, ?>) inner).entrySet() : (Collection<?>) inner;
        return new Items(all.size(), kind == Kind.ORDERED, inner instanceof Map).fill(all.iterator(), limit);
    }

    private static Object unwrapped(Object wrapper) throws ReflectiveOperationException {
        Class<?> base = wrapper.getClass();
        while (base.getSuperclass() != Object.class) {
            base = base.getSuperclass();
        }
        return Fields.read(wrapper, base, wrapper instanceof Map ? "m" : "c");
    }

    /** Its methods may be overridden, so this goes by the fields of the JDK's class. */
    private static Items ofSubclass(Object value, int limit) throws ReflectiveOperationException {
        if (value instanceof ArrayList) {
            return ofArray(Fields.read(value, ArrayList.class, "elementData"), (int) Fields.read(value, ArrayList.class, "size"), limit);
        } else if (value instanceof HashMap) {
            return ofHashMap(value, limit);
        } else if (value instanceof HashSet || value instanceof TreeSet) {
            Object map = value instanceof HashSet ? Fields.read(value, HashSet.class, "map") : Fields.read(value, TreeSet.class, "m");
            // A part of a sorted map would ask the comparator.
            if (map instanceof HashMap || map != null && map.getClass() == TreeMap.class) {
                Set<?> keys = ((Map<?, ?>) map).keySet();
                return new Items(keys.size(), map.getClass() != HashMap.class, false).fill(keys.iterator(), limit);
            }
        }
        return null;
    }

    private static Items ofHashMap(Object map, int limit) throws ReflectiveOperationException {
        boolean isLinked = map instanceof LinkedHashMap;
        Items items = new Items((int) Fields.read(map, HashMap.class, "size"), isLinked, true);
        Object[] chains = isLinked ? new Object[] {Fields.read(map, LinkedHashMap.class, "head")} : (Object[]) Fields.read(map, HashMap.class, "table");
        Class<?> nodeClass = Class.forName(isLinked ? "java.util.LinkedHashMap$Entry" : "java.util.HashMap$Node");
        for (int i = 0; chains != null && i < chains.length && items.read.size() < limit; i++) {
            for (Object node = chains[i]; node != null && items.read.size() < limit; node = Fields.read(node, nodeClass, isLinked ? "after" : "next")) {
                items.read.add(node);
            }
        }
        return items;
    }

    private static Items ofArray(Object array, int size, int limit) {
        Items items = new Items(size, true, false);
        for (int i = 0; i < Math.min(size, limit); i++) {
            items.read.add(Array.get(array, i));
        }
        return items;
    }

    private Items fill(Iterator<?> all, int limit) {
        while (read.size() < limit && all.hasNext()) {
            Object item = all.next();
            // Some maps reuse one entry for all.
            read.add(isMap ? new AbstractMap.SimpleImmutableEntry<Object, Object>((Map.Entry<?, ?>) item) : item);
        }
        return this;
    }
}
