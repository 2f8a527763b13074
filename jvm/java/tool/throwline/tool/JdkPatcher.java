package throwline.tool;

import java.io.IOException;
import java.net.URI;
import java.nio.ByteBuffer;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.jar.Attributes;
import java.util.jar.JarEntry;
import java.util.jar.JarOutputStream;
import java.util.jar.Manifest;
import java.util.stream.Stream;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.Type;
import org.objectweb.asm.tree.AbstractInsnNode;
import org.objectweb.asm.tree.ClassNode;
import org.objectweb.asm.tree.FieldInsnNode;
import org.objectweb.asm.tree.FieldNode;
import org.objectweb.asm.tree.InsnList;
import org.objectweb.asm.tree.InsnNode;
import org.objectweb.asm.tree.MethodInsnNode;
import org.objectweb.asm.tree.MethodNode;
import org.objectweb.asm.tree.VarInsnNode;
import throwline.tool.JdkHooks.Hook;

/**
 * Makes the guard's agent for one JDK: a jar with that JDK's own classes, with {@link JdkHooks} in them. This is done
 * once and ahead of time, so that no bytecode library enters the JVMs that run the project's code.
 */
final class JdkPatcher {
    private static final List<String> MODULES = List.of("java.base", "java.desktop", "java.prefs");
    private static final Type OBJECT = Type.getType(Object.class);
    private static final int VERSION_OFFSET = 6;
    private static final int WITHOUT_SOURCE = Opcodes.ACC_ABSTRACT | Opcodes.ACC_NATIVE | Opcodes.ACC_SYNTHETIC;

    /** Every class file of the JDK's that may matter, by internal name. */
    private final Map<String, Path> files = new TreeMap<>();
    private final Set<Hook> placed = new HashSet<>();

    record Request(Path jdk, Path out) {}

    private JdkPatcher() {}

    /** Returns how many classes changed. */
    static int makeAgent(Request request) throws IOException {
        Path java8 = request.jdk().resolve("jre/lib/rt.jar");
        boolean hasModules = !Files.exists(java8);
        try (FileSystem image = hasModules
                ? FileSystems.newFileSystem(URI.create("jrt:/"), Map.of("java.home", request.jdk().toString()))
                : FileSystems.newFileSystem(java8)) {
            JdkPatcher patcher = new JdkPatcher();
            for (String root : hasModules ? MODULES.stream().map(module -> "/modules/" + module).toList() : List.of("/")) {
                patcher.findClasses(image.getPath(root));
            }
            Map<String, byte[]> entries = patcher.patchAll();
            writeAgent(entries, request.out());
            return entries.size();
        }
    }

    private void findClasses(Path root) throws IOException {
        if (!Files.isDirectory(root)) {
            return;
        }
        try (Stream<Path> walk = Files.walk(root)) {
            for (Path file : walk.toList()) {
                String name = root.relativize(file).toString();
                if (name.endsWith(".class")) {
                    files.put(name.substring(0, name.length() - ".class".length()), file);
                }
            }
        }
    }

    private Map<String, byte[]> patchAll() throws IOException {
        Map<String, byte[]> entries = new TreeMap<>();
        for (String name : files.keySet()) {
            List<Hook> hooks = JdkHooks.ALL.stream().filter(hook -> hook.classes().matcher(name).matches()).toList();
            boolean isClock = JdkHooks.CLOCKS.matcher(name).matches();
            if (hooks.isEmpty() && !isClock) {
                continue;
            }
            ClassNode type = read(name);
            if (isClock ? shiftClock(type) : addHooks(type, hooks)) {
                ClassWriter writer = new ClassWriter(ClassWriter.COMPUTE_MAXS);
                type.accept(writer);
                entries.put((isClock ? "clock/" : "effects/") + name.replace('/', '.'), writer.toByteArray());
            }
        }
        for (Hook hook : JdkHooks.ALL) {
            if (hook.isEverywhere() && !placed.contains(hook)) {
                throw new IOException("this JDK has no " + hook.methods() + " in " + hook.classes());
            }
        }
        return entries;
    }

    /** ASM refuses a version that is newer than itself, though the format of these classes is the same. */
    private ClassNode read(String name) throws IOException {
        ByteBuffer bytes = ByteBuffer.wrap(Files.readAllBytes(files.get(name)));
        short version = bytes.getShort(VERSION_OFFSET);
        ClassNode type = new ClassNode();
        new ClassReader(bytes.putShort(VERSION_OFFSET, (short) Opcodes.V17).array()).accept(type, 0);
        type.version = type.version & 0xffff0000 | version;
        return type;
    }

    private boolean addHooks(ClassNode type, List<Hook> hooks) throws IOException {
        boolean hasChanged = false;
        for (MethodNode method : type.methods) {
            for (Hook hook : hooks) {
                boolean isMeant = (method.access & WITHOUT_SOURCE) == 0 && hook.methods().matcher(method.name + method.desc).lookingAt();
                // A view without a file of its own hands the call to one that has.
                if (isMeant && (!hook.arguments().contains("file") || field(type, "file") != null)) {
                    addHook(type, method, hook);
                    placed.add(hook);
                    hasChanged = true;
                }
            }
        }
        return hasChanged;
    }

    private void addHook(ClassNode type, MethodNode method, Hook hook) throws IOException {
        switch (hook.place()) {
            case ENTRY -> method.instructions.insert(call(type, method, hook));
            case RESULT -> {
                for (AbstractInsnNode instruction : method.instructions.toArray()) {
                    if (instruction.getOpcode() == Opcodes.ARETURN) {
                        method.instructions.insertBefore(instruction, call(type, method, hook));
                    }
                }
            }
            case BODY -> {
                method.instructions = call(type, method, hook);
                method.instructions.add(new InsnNode(Opcodes.ARETURN));
                method.tryCatchBlocks.clear();
                method.localVariables = null;
            }
        }
    }

    /** At an entry the guard takes any reference as an Object, so that one method serves a name, a File and a Path. */
    private InsnList call(ClassNode type, MethodNode method, Hook hook) throws IOException {
        boolean isEntry = hook.place() == JdkHooks.Place.ENTRY;
        Type result = isEntry ? Type.VOID_TYPE : Type.getReturnType(method.desc);
        List<Type> parameters = new ArrayList<>();
        if (hook.place() == JdkHooks.Place.RESULT) {
            parameters.add(result);
        }
        InsnList code = new InsnList();
        for (String argument : hook.arguments()) {
            Type loaded = load(type, method, argument, code);
            parameters.add(isEntry && loaded.getSort() == Type.OBJECT ? OBJECT : loaded);
        }
        String[] call = hook.call().split("\\.");
        String descriptor = Type.getMethodDescriptor(result, parameters.toArray(new Type[0]));
        code.add(new MethodInsnNode(Opcodes.INVOKESTATIC, "throwline/guard/" + call[0], call[1], descriptor, false));
        return code;
    }

    private Type load(ClassNode type, MethodNode method, String argument, InsnList code) throws IOException {
        if (Character.isDigit(argument.charAt(0))) {
            Type[] parameters = Type.getArgumentTypes(method.desc);
            int position = Integer.parseInt(argument);
            int slot = (method.access & Opcodes.ACC_STATIC) == 0 ? 1 : 0;
            for (int before = 0; before < position; before++) {
                slot += parameters[before].getSize();
            }
            code.add(new VarInsnNode(parameters[position].getOpcode(Opcodes.ILOAD), slot));
            return parameters[position];
        }
        code.add(new VarInsnNode(Opcodes.ALOAD, 0));
        if (argument.equals("file")) {
            code.add(field(type, "file"));
        } else if (argument.equals("folder")) {
            code.add(field(type, "ds"));
            code.add(new MethodInsnNode(Opcodes.INVOKEVIRTUAL, "sun/nio/fs/UnixDirectoryStream", "directory", "()Lsun/nio/fs/UnixPath;", false));
        }
        return OBJECT;
    }

    /** The instruction that reads a field of the class or of a superclass; null if there is none. */
    private FieldInsnNode field(ClassNode type, String name) throws IOException {
        for (FieldNode field : type.fields) {
            if (field.name.equals(name)) {
                return new FieldInsnNode(Opcodes.GETFIELD, type.name, name, field.desc);
            }
        }
        return type.superName == null ? null : field(read(type.superName), name);
    }

    private static boolean shiftClock(ClassNode type) {
        boolean hasChanged = false;
        for (MethodNode method : type.methods) {
            for (AbstractInsnNode instruction : method.instructions.toArray()) {
                if (instruction instanceof MethodInsnNode call && call.owner.equals("java/lang/System") && call.name.equals("currentTimeMillis")) {
                    call.owner = "throwline/guard/World";
                    hasChanged = true;
                } else if (instruction instanceof MethodInsnNode call && call.name.equals("getNanoTimeAdjustment")) {
                    method.instructions.insert(call, new MethodInsnNode(Opcodes.INVOKESTATIC, "throwline/guard/World", "shiftNanos", "(J)J", false));
                    hasChanged = true;
                }
            }
        }
        return hasChanged;
    }

    /** The agent's own classes are on the boot class path, where the JDK's can see them. */
    private static void writeAgent(Map<String, byte[]> entries, Path out) throws IOException {
        Manifest manifest = new Manifest();
        manifest.getMainAttributes().put(Attributes.Name.MANIFEST_VERSION, "1.0");
        manifest.getMainAttributes().putValue("Premain-Class", "throwline.guard.Agent");
        manifest.getMainAttributes().putValue("Can-Redefine-Classes", "true");
        try (JarOutputStream jar = new JarOutputStream(Files.newOutputStream(out), manifest)) {
            for (Map.Entry<String, byte[]> entry : entries.entrySet()) {
                jar.putNextEntry(new JarEntry(entry.getKey()));
                jar.write(entry.getValue());
            }
        }
    }
}
