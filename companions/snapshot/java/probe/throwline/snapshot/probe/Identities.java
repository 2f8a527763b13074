package throwline.snapshot.probe;

import java.lang.ref.WeakReference;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Numbers objects in the order in which they first cross. It keeps none alive, and calls none of their methods. */
final class Identities {
    private final List<WeakReference<Object>> objects = new ArrayList<>();
    private final Map<Integer, List<Integer>> byHash = new HashMap<>();

    /**
     * Adds the id to a description. With {@code isBrief}, a library's object that has crossed before is only named:
     * the calls that changed it show its contents.
     */
    String label(Object value, Description contents, boolean isBrief) {
        if (!Values.hasIdentity(value)) {
            return contents.json();
        }
        List<Integer> ids = byHash.computeIfAbsent(System.identityHashCode(value), hash -> new ArrayList<>(1));
        for (int id : ids) {
            if (objects.get(id - 1).get() == value) {
                Origin origin = Origin.of(value.getClass());
                boolean isNamed = isBrief && origin.side == Origin.Side.LIBRARY;
                return "{\"id\":" + id + "," + (isNamed ? "\"class\":" + origin.quotedName + "}" : contents.json().substring(1));
            }
        }
        objects.add(new WeakReference<>(value));
        ids.add(objects.size());
        return "{\"id\":" + objects.size() + "," + contents.json().substring(1);
    }
}
