package throwline.hook;

import java.util.HashMap;
import java.util.Map;
import java.util.function.BiFunction;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.ClassVisitor;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.MethodVisitor;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.Type;

/** The methods through which the JDK reads files and variables, and through which frameworks announce their tests. */
public final class BaselineHooks implements BiFunction<String, byte[], byte[]> {
    /** Stands for each class of the default file system's provider, whose names depend on the system. */
    private static final String PROVIDER = "FileSystemProvider";
    private static final String READS_CLASS = "throwline/baseline/Reads";
    /** By class and method, the kind of read, or "change" for what writes or removes a file. */
    private static final Map<String, Map<String, String>> READS = new HashMap<>();
    /** By class and method, the event. One that ends in "class" has another at the method's end, with "-end" added. */
    private static final Map<String, Map<String, String>> EVENTS = new HashMap<>();

    static {
        add(READS, "java/lang/System", "variable", "getenv");
        add(READS, "java/lang/ProcessBuilder", "process", "start");
        add(READS, "java/io/File", "presence", "exists", "isFile", "isDirectory", "canRead");
        add(READS, "java/io/File", "content", "length", "lastModified");
        add(READS, "java/io/File", "listing", "list", "listFiles");
        add(READS, "java/io/FileInputStream", "content", "open");
        add(READS, "java/io/RandomAccessFile", "content", "open");
        add(READS, PROVIDER, "presence", "checkAccess", "exists", "isDirectory", "isRegularFile", "isReadable",
                "readAttributes", "readAttributesIfExists");
        add(READS, PROVIDER, "content", "newByteChannel", "newFileChannel", "newAsynchronousFileChannel", "copy");
        add(READS, PROVIDER, "listing", "newDirectoryStream");
        add(READS, "java/io/File", "change", "createNewFile", "delete", "renameTo");
        add(READS, "java/io/FileOutputStream", "change", "open");
        add(READS, PROVIDER, "change", "delete", "deleteIfExists", "move", "newOutputStream");

        String platform = "org/junit/platform/launcher/core/ExecutionListenerAdapter";
        add(EVENTS, platform, "platform-started", "executionStarted");
        add(EVENTS, platform, "platform-finished", "executionFinished");
        add(EVENTS, platform, "platform-skipped", "executionSkipped");
        add(EVENTS, "org/junit/runners/ParentRunner", "junit4-class", "run");
        add(EVENTS, "org/junit/internal/runners/JUnit38ClassRunner", "junit4-class", "run");
        String notifier = "org/junit/runner/notification/RunNotifier";
        add(EVENTS, notifier, "junit4-started", "fireTestStarted");
        add(EVENTS, notifier, "junit4-failed", "fireTestFailure");
        add(EVENTS, notifier, "junit4-aborted", "fireTestAssumptionFailed");
        add(EVENTS, notifier, "junit4-skipped", "fireTestIgnored");
        add(EVENTS, notifier, "junit4-finished", "fireTestFinished");
        add(EVENTS, "junit/framework/TestResult", "junit3-started", "startTest");
        add(EVENTS, "junit/framework/TestResult", "junit3-failed", "addFailure", "addError");
        add(EVENTS, "junit/framework/TestResult", "junit3-finished", "endTest");
        add(EVENTS, "org/testng/internal/Invoker", "testng", "runTestListeners");
        add(EVENTS, "org/testng/internal/TestListenerHelper", "testng", "runTestListeners");
        add(EVENTS, "org/testng/internal/TestListenerHelper", "testng-set-up", "runPostConfigurationListeners");
        add(EVENTS, "org/testng/SuiteRunner", "testng-suite", "run");
    }

    private static void add(Map<String, Map<String, String>> table, String className, String value, String... methods) {
        table.putIfAbsent(className, new HashMap<>());
        for (String method : methods) {
            table.get(className).put(method, value);
        }
    }

    /** Returns null for a class that has no hook. */
    @Override
    public byte[] apply(String className, byte[] classFile) {
        boolean isEvent = EVENTS.containsKey(className);
        Map<String, String> hooks = (isEvent ? EVENTS : READS).get(className.endsWith(PROVIDER) ? PROVIDER : className);
        if (hooks == null) {
            return null;
        }
        ClassReader reader = new ClassReader(classFile);
        ClassWriter writer = new ClassWriter(reader, ClassWriter.COMPUTE_MAXS);
        reader.accept(new ClassVisitor(Opcodes.ASM9, writer) {
            @Override
            public MethodVisitor visitMethod(int access, String name, String descriptor, String signature, String[] thrown) {
                MethodVisitor next = super.visitMethod(access, name, descriptor, signature, thrown);
                if (!hooks.containsKey(name)) {
                    return next;
                }
                return new Hook(next, className, name, (access & Opcodes.ACC_STATIC) != 0, descriptor, hooks.get(name), isEvent);
            }
        }, 0);
        return writer.toByteArray();
    }

    private static final class Hook extends MethodVisitor {
        private final String className;
        private final String method;
        private final boolean isStatic;
        private final Type[] parameters;
        private final String label;
        private final boolean isEvent;

        Hook(MethodVisitor next, String className, String method, boolean isStatic, String descriptor, String label, boolean isEvent) {
            super(Opcodes.ASM9, next);
            this.className = className;
            this.method = method;
            this.isStatic = isStatic;
            this.parameters = Type.getArgumentTypes(descriptor);
            this.label = label;
            this.isEvent = isEvent;
        }

        @Override
        public void visitCode() {
            super.visitCode();
            if (isEvent) {
                announce(label);
            } else {
                noteRead();
            }
        }

        @Override
        public void visitInsn(int opcode) {
            if (opcode == Opcodes.RETURN && label.endsWith("class")) {
                announce(label + "-end");
            }
            super.visitInsn(opcode);
        }

        private void noteRead() {
            super.visitLdcInsn(label);
            if (className.equals("java/io/File")) {
                // A call of getPath would show on a spy.
                super.visitVarInsn(Opcodes.ALOAD, 0);
                super.visitFieldInsn(Opcodes.GETFIELD, className, "path", "Ljava/lang/String;");
            } else if (className.equals("java/lang/ProcessBuilder")) {
                super.visitVarInsn(Opcodes.ALOAD, 0);
            } else {
                pushArgument(0);
            }
            callNote();
            // These change the file that they name last.
            if (method.matches("copy|move|renameTo")) {
                super.visitLdcInsn("change");
                pushArgument(method.equals("renameTo") ? 0 : 1);
                callNote();
            } else if (method.endsWith("Channel")) {
                pushArgument(0);
                pushArgument(1);
                super.visitMethodInsn(Opcodes.INVOKESTATIC, READS_CLASS, "opensChannel", "(Ljava/lang/Object;Ljava/util/Set;)V", false);
            } else if (className.equals("java/io/RandomAccessFile")) {
                pushArgument(0);
                super.visitVarInsn(Opcodes.ILOAD, 2);
                super.visitMethodInsn(Opcodes.INVOKESTATIC, READS_CLASS, "opensForRandomAccess", "(Ljava/lang/Object;I)V", false);
            }
        }

        private void callNote() {
            super.visitMethodInsn(Opcodes.INVOKESTATIC, READS_CLASS, "note", "(Ljava/lang/String;Ljava/lang/Object;)V", false);
        }

        private void announce(String event) {
            super.visitLdcInsn(event);
            if (isStatic) {
                super.visitInsn(Opcodes.ACONST_NULL);
            } else {
                super.visitVarInsn(Opcodes.ALOAD, 0);
            }
            pushArgument(0);
            pushArgument(1);
            super.visitMethodInsn(Opcodes.INVOKESTATIC, "throwline/baseline/TestEvents", "on",
                    "(Ljava/lang/String;Ljava/lang/Object;Ljava/lang/Object;Ljava/lang/Object;)V", false);
        }

        /** No hooked method begins with a long or a double, so an argument's position gives its slot. */
        private void pushArgument(int position) {
            if (position < parameters.length && parameters[position].getSort() == Type.OBJECT) {
                super.visitVarInsn(Opcodes.ALOAD, isStatic ? position : position + 1);
            } else {
                super.visitInsn(Opcodes.ACONST_NULL);
            }
        }
    }
}
