package throwline.runner.drivers;

/** JUnit 4 describes a test as {@code method(class)}, and a class by its name. It has getters for these only from 4.6 on. */
public final class DisplayNames {
    private DisplayNames() {}

    public static String classOf(String displayName) {
        return isOfMethod(displayName) ? displayName.substring(displayName.lastIndexOf('(') + 1, displayName.length() - 1) : displayName;
    }

    /** Null for a class. */
    public static String methodOf(String displayName) {
        return isOfMethod(displayName) ? displayName.substring(0, displayName.lastIndexOf('(')) : null;
    }

    private static boolean isOfMethod(String displayName) {
        return displayName.endsWith(")") && displayName.contains("(");
    }
}
