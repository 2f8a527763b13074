package throwline.tool;

import java.util.List;
import java.util.regex.Pattern;

/**
 * The few places in the JDK through which every change of a file, every process and every socket passes, on Linux,
 * macOS and Windows, from Java 8 on. {@link JdkPatcher} puts a call of {@code throwline.guard} at each.
 */
final class JdkHooks {
    private static final String PROVIDERS = "sun/nio/fs/\\w*FileSystemProvider";
    private static final String OPEN_FOLDER = "sun/nio/fs/UnixSecureDirectoryStream";
    private static final String PATH = "\\(Ljava/nio/file/Path;";

    /** The classes that read the date. They change only in a JVM whose date is shifted. */
    static final Pattern CLOCKS = Pattern.compile("java/time/Clock(\\$SystemClock)?|java/util/(Date|\\w*Calendar|Calendar\\$Builder)"
            + "|java/text/SimpleDateFormat|sun/util/locale/provider/CalendarProviderImpl");

    enum Place {
        /** The guard's method is called first, and may throw. */
        ENTRY,
        /** It takes the result and then the arguments, and gives the result. */
        RESULT,
        /** It is called in place of the body. */
        BODY
    }

    /**
     * @param methods matches the start of a method's name and descriptor
     * @param call a class of {@code throwline.guard} and its method
     * @param arguments each is {@code this}, a parameter's position, {@code file} for that field, or {@code folder} for
     *     an open folder's path
     * @param isEverywhere every JDK must have such a method, so that one which has moved it is refused, not left open
     */
    record Hook(Pattern classes, Pattern methods, Place place, String call, List<String> arguments, boolean isEverywhere) {
        Hook onlyInSome() {
            return new Hook(classes, methods, place, call, arguments, false);
        }

        Hook at(Place other) {
            return new Hook(classes, methods, other, call, arguments, isEverywhere);
        }
    }

    static final List<Hook> ALL = List.of(
            hook("java/io/FileOutputStream", "open\\(", "Effects.writes", "0", "1"),
            hook("java/io/FileInputStream", "open\\(", "Effects.reads", "0"),
            hook("java/io/RandomAccessFile", "open\\(", "Effects.opensForRandomAccess", "0", "1"),
            hook("java/util/zip/ZipFile", "<init>\\(Ljava/io/File;IL", "Effects.opensZip", "0", "1"),
            hook("java/io/File", "delete|createNewFile|renameTo|set[A-Z]", "Effects.changes", "this"),
            hook("java/io/File", "renameTo", "Effects.changes", "0"),
            hook("java/io/File", "mkdir\\(", "Effects.makesFolder", "this"),
            hook("java/io/File", "createTempFile\\(.*Ljava/io/File;\\)", "Effects.makesTemporaryFile", "2"),
            hook("java/io/File", "(exists|isDirectory|isFile|length|lastModified|can[A-Z]\\w+|get\\w+Space)\\(", "Effects.reads", "this"),
            hook("java/io/File", "list(Files)?\\(", "Effects.lists", "this"),

            hook(PROVIDERS, "new(Byte|File|AsynchronousFile)Channel" + PATH, "Effects.opensChannel", "0", "1"),
            hook(PROVIDERS, "(delete|deleteIfExists|move|createLink)" + PATH, "Effects.changes", "0"),
            hook(PROVIDERS, "(copy|move|createLink)" + PATH, "Effects.changes", "1"),
            hook(PROVIDERS, "createDirectory" + PATH, "Effects.makesFolder", "0"),
            hook(PROVIDERS, "createSymbolicLink" + PATH, "Effects.makesSymbolicLink", "0", "1"),
            hook(PROVIDERS, "(copy|checkAccess|readAttributes\\w*|exists|is[A-Z]\\w+)" + PATH, "Effects.reads", "0"),
            hook(PROVIDERS, "newDirectoryStream" + PATH, "Effects.lists", "0"),
            hook("sun/nio/fs/\\w+AttributeView[\\w$]*", "(set(?!Attribute)\\w+|write|delete)\\(", "Effects.changes", "file"),
            hook(OPEN_FOLDER, "(deleteFile|deleteDirectory|getFileAttributeView)" + PATH, "Effects.changesIn", "folder", "0").onlyInSome(),
            hook(OPEN_FOLDER, "getFileAttributeView\\(Ljava/lang/Class;", "Effects.changes", "folder").onlyInSome(),
            hook(OPEN_FOLDER, "newByteChannel" + PATH, "Effects.opensChannelIn", "folder", "0", "1").onlyInSome(),
            hook(OPEN_FOLDER, "move" + PATH, "Effects.movesBetweenOpenFolders").onlyInSome(),

            hook("java/lang/ProcessImpl", "start\\(", "Effects.startsProcess"),
            hook("java/lang/ProcessHandleImpl", "destroyProcess\\(", "Effects.endsProcess").onlyInSome(),
            hook("java/lang/Runtime", "load(Library)?0\\(", "Effects.loadsNativeLibrary", "0"),
            hook("jdk/internal/foreign/abi/SharedUtils", "nativeLinker\\(", "Effects.linksNativeCode").onlyInSome(),

            hook("sun/nio/ch/Net", "(socket|serverSocket)\\(", "Effects.usesNetwork"),
            hook("sun/nio/ch/UnixDomainSockets", "socket\\(", "Effects.usesNetwork").onlyInSome(),
            hook("java/net/AbstractPlain(Datagram)?SocketImpl", "create\\(", "Effects.usesNetwork").onlyInSome(),
            hook("java/net/InetAddress", "getAddressesFromNameService\\(", "Effects.looksUpHost", "0"),
            hook("java/net/InetAddress", "(getHostFromNameService|isReachable)\\(", "Effects.usesNetwork"),
            hook("java/net/InetAddress", "getLocalHost\\(", "World.localHost").at(Place.BODY),
            hook("java/net/NetworkInterface", "(getBy[A-Za-z]+|getNetworkInterfaces|networkInterfaces)\\(", "Effects.listsNetworkCards"),

            hook("java/awt/(Desktop|Robot)", "getDesktop\\(|isDesktopSupported\\(|<init>", "Effects.usesDesktop").onlyInSome(),
            hook("java/awt/GraphicsEnvironment", "checkHeadless\\(", "Effects.usesDesktop").onlyInSome(),
            hook("java/util/prefs/Preferences", "(user|system)Root\\(", "Effects.usesPreferences").onlyInSome(),

            hook("java/lang/(Virtual)?Thread", "start\\(", "Leftovers.startsThread", "this"),
            hook("java/lang/Runtime", "addShutdownHook\\(", "Leftovers.addsShutdownHook", "0"),
            hook("java/lang/Throwable", "fillInStackTrace\\(\\)", "JdkMessages.made", "this"),
            hook("java/lang/ProcessEnvironment", "getenv\\(Ljava", "World.variable", "0").at(Place.RESULT),
            hook("java/lang/ProcessEnvironment", "getenv\\(\\)", "World.variables").at(Place.RESULT));

    private JdkHooks() {}

    private static Hook hook(String classes, String methods, String call, String... arguments) {
        return new Hook(Pattern.compile(classes), Pattern.compile(methods), Place.ENTRY, call, List.of(arguments), true);
    }
}
