package throwline.probe;

import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.Arrays;
import java.util.List;
import java.util.logging.Logger;
import java.util.regex.Pattern;

/** The way from a static field to a part of the static state. It decides how much a change there weighs. */
public final class StatePlace {
    /** Any change counts within so many of a library's fields. Further in is its machinery, which any use changes. */
    private static final int NEAR_LIBRARY_STEPS = 2;
    /** The object in a library's field with such a name only saves work. */
    private static final Pattern SAVES_WORK = Pattern.compile("(?i)cach|pool|buf|recycl|memo");

    /** Which changes a test is blamed for, from most to least. The existing tests judge the others. */
    enum Strictness {
        /** The project's own state, and what lies near a library's static fields. */
        ANY_CHANGE,
        /** The inside of a library, and all of a logger or a mocking library. */
        SETTINGS,
        /** A cache, a pool, a buffer, or a logging library that has yet to hand out a logger. */
        NO_CHANGE
    }

    final Strictness strictness;
    private final Field root;
    private final Field last;
    /** How many of the fields on the way are a library's. */
    private final int librarySteps;

    private StatePlace(Field root, Field last, int librarySteps, Strictness strictness) {
        this.root = root;
        this.last = last;
        this.librarySteps = librarySteps;
        this.strictness = strictness;
    }

    static StatePlace of(Field staticField) {
        // A logging library goes on configuring itself after its classes are initialised. Its settings count from the
        // moment at which a logger leads to them.
        Class<?> owner = staticField.getDeclaringClass();
        boolean isStartingUp = Origins.isLibrary(owner) && Origins.isOfLogger(owner);
        Strictness strictness = isStartingUp ? Strictness.NO_CHANGE : Strictness.ANY_CHANGE;
        return new StatePlace(staticField, staticField, 0, strictness).through(staticField);
    }

    /** The JDK's own fields cannot be opened, so its loggers have no way that leads to them. */
    static StatePlace ofJdkLogger() {
        return new StatePlace(null, null, 0, Strictness.ANY_CHANGE);
    }

    StatePlace through(Field next) {
        Class<?> owner = next.getDeclaringClass();
        Field start = root == null ? next : root;
        // A lambda only passes on what it captured.
        if (!Origins.isLibrary(owner) || owner.isSynthetic()) {
            return new StatePlace(start, next, librarySteps, strictness);
        }
        boolean keepsRecords = Origins.keepsRecords(owner);
        boolean holdsObject = !next.getType().isPrimitive() && !next.getType().isEnum() && next.getType() != String.class;
        boolean savesWork = SAVES_WORK.matcher(next.getName()).find()
                || Modifier.isStatic(next.getModifiers()) && owner.getName().matches(".*(Cache|Pool)");
        Strictness within = strictness;
        if (holdsObject && savesWork || keepsRecords && next.getType() == ThreadLocal.class) {
            within = Strictness.NO_CHANGE;
        } else if (within == Strictness.ANY_CHANGE && (keepsRecords || librarySteps >= NEAR_LIBRARY_STEPS)) {
            within = Strictness.SETTINGS;
        }
        return new StatePlace(start, next, librarySteps + 1, within);
    }

    /** An object that a cache hands to the project, as a logger is, is no longer the library's business alone. */
    StatePlace handedOut() {
        return strictness == Strictness.NO_CHANGE ? new StatePlace(root, last, librarySteps, Strictness.SETTINGS) : this;
    }

    boolean isStricterThan(StatePlace other) {
        return other == null || strictness.compareTo(other.strictness) < 0;
    }

    /** As a user would name it: {@code Hub.INSTANCE.closed}. */
    public String name() {
        if (root == null) {
            return "a logger of java.util.logging";
        }
        String holder = root.getDeclaringClass().getName();
        String start = holder.substring(holder.lastIndexOf('.') + 1).replace('$', '.') + "." + root.getName();
        return last == root ? start : start + "." + last.getName();
    }

    /** The class of the static field, and that of the last field on the way. */
    public List<String> classes() {
        if (root == null) {
            return Arrays.asList(Logger.class.getName(), Logger.class.getName());
        }
        return Arrays.asList(root.getDeclaringClass().getName(), last.getDeclaringClass().getName());
    }

    boolean isInLibraryObject() {
        return librarySteps > 0 && last != root;
    }

    /** Whether it is a field that a library lets its users set: a public one, or one with a setter. */
    boolean isLibrarySetting() {
        if (last == null || !Origins.isLibrary(last.getDeclaringClass()) || Modifier.isFinal(last.getModifiers())) {
            return false;
        } else if (Modifier.isPublic(last.getModifiers())) {
            return true;
        }
        String setter = "(?i)(set|with)?" + Pattern.quote(last.getName().replaceFirst("^(_|is(?=[A-Z]))", "").replace("_", ""));
        try {
            for (Method method : last.getDeclaringClass().getMethods()) {
                if (method.getParameterCount() == 1 && method.getName().matches(setter)) {
                    return true;
                }
            }
        } catch (LinkageError lacksALibrary) {
            // A method's type is not on the class path, so reflection shows none of them.
        }
        return false;
    }
}
