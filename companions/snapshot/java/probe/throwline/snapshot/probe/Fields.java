package throwline.snapshot.probe;

import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;

/** The fields of the client's and the library's objects, and those of the JDK's that we know by name. */
final class Fields {
    private static final int MAX_FIELDS = 48;
    private static final Map<Class<?>, Map<String, Field>> KNOWN = new ConcurrentHashMap<>();
    private static final ClassValue<Slot[]> OF = new ClassValue<Slot[]>() {
        @Override
        protected Slot[] computeValue(Class<?> type) {
            return slots(readable(type));
        }
    };

    /** A field, with the JSON that goes before its value. */
    private static final class Slot {
        final Field field;
        final String lead;

        Slot(Field field, String lead) {
            this.field = field;
            this.lead = lead;
        }
    }

    private Fields() {}

    static Object read(Object object, Class<?> owner, String name) throws ReflectiveOperationException {
        Map<String, Field> known = KNOWN.computeIfAbsent(owner, type -> new ConcurrentHashMap<>());
        Field field = known.get(name);
        if (field == null) {
            field = owner.getDeclaredField(name);
            field.setAccessible(true);
            known.put(name, field);
        }
        return field.get(object);
    }

    /** What the client can see goes under "fields", and what only the library can under "state". */
    static void describe(Object value, int depth, Description json) throws IllegalAccessException {
        Slot[] slots = OF.get(value.getClass());
        for (Slot slot : slots) {
            json.add(slot.lead);
            Values.describe(slot.field.get(value), depth + 1, json);
        }
        if (slots.length > 0) {
            json.add("}");
        }
    }

    private static Slot[] slots(List<Field> fields) {
        List<Slot> slots = new ArrayList<>();
        for (boolean wantsVisible : new boolean[] {true, false}) {
            String lead = (slots.isEmpty() ? "" : "}") + (wantsVisible ? ",\"fields\":{" : ",\"state\":{");
            for (Field field : fields) {
                boolean isVisible = Modifier.isPublic(field.getModifiers()) || Origin.of(field.getDeclaringClass()).side == Origin.Side.CLIENT;
                if (isVisible == wantsVisible) {
                    slots.add(new Slot(field, lead + Texts.quote(field.getName()) + ":"));
                    lead = ",";
                }
            }
        }
        return slots.toArray(new Slot[0]);
    }

    private static List<Field> readable(Class<?> type) {
        Map<String, Field> byName = new TreeMap<>();
        for (Class<?> level = type; level != null; level = level.getSuperclass()) {
            Origin origin = Origin.of(level);
            if (origin.isLambda || origin.side != Origin.Side.CLIENT && origin.side != Origin.Side.LIBRARY) {
                continue;
            }
            for (Field field : level.getDeclaredFields()) {
                if (!Modifier.isStatic(field.getModifiers()) && !field.isSynthetic()) {
                    field.setAccessible(true);
                    byName.putIfAbsent(field.getName(), field);
                }
            }
        }
        return new ArrayList<>(byName.values()).subList(0, Math.min(byName.size(), MAX_FIELDS));
    }
}
