package throwline.probe;

import java.lang.ref.WeakReference;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;

/** The last few exceptions of some kind. It calls none of their methods, and keeps none from being collected. */
final class RecentExceptions {
    private static final int CAPACITY = 64;

    private final Deque<WeakReference<Throwable>> references = new ArrayDeque<>();

    synchronized void add(Throwable exception) {
        if (references.size() == CAPACITY) {
            references.removeFirst();
        }
        references.addLast(new WeakReference<>(exception));
    }

    synchronized void clear() {
        references.clear();
    }

    synchronized boolean contains(Throwable exception) {
        for (WeakReference<Throwable> reference : references) {
            if (reference.get() == exception) {
                return true;
            }
        }
        return false;
    }

    synchronized List<Throwable> all() {
        List<Throwable> exceptions = new ArrayList<>();
        for (WeakReference<Throwable> reference : references) {
            Throwable exception = reference.get();
            if (exception != null) {
                exceptions.add(exception);
            }
        }
        return exceptions;
    }
}
