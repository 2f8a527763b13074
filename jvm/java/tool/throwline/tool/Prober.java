package throwline.tool;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.Handle;
import org.objectweb.asm.MethodTooLargeException;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.Type;
import org.objectweb.asm.commons.AnalyzerAdapter;
import org.objectweb.asm.tree.AbstractInsnNode;
import org.objectweb.asm.tree.ClassNode;
import org.objectweb.asm.tree.FrameNode;
import org.objectweb.asm.tree.InsnList;
import org.objectweb.asm.tree.InsnNode;
import org.objectweb.asm.tree.InvokeDynamicInsnNode;
import org.objectweb.asm.tree.LabelNode;
import org.objectweb.asm.tree.LdcInsnNode;
import org.objectweb.asm.tree.LineNumberNode;
import org.objectweb.asm.tree.MethodInsnNode;
import org.objectweb.asm.tree.MethodNode;
import org.objectweb.asm.tree.TryCatchBlockNode;
import org.objectweb.asm.tree.VarInsnNode;
import throwline.tool.ThrowMatcher.Site;

/**
 * Writes a copy of a module's classes with a probe at each method's entry and at each source throw.
 * No member is added, and code that cannot take a probe is left as it is.
 */
final class Prober {
    private static final String CONSUMER = "Ljava/util/function/Consumer;";

    private final Path classes;
    private final Map<String, List<Site>> sitesByFile;
    private final Result result = new Result(new ArrayList<>(), new ArrayList<>());

    record Request(Path classes, Path out, List<Site> sites) {}

    /** Its position in {@link Result#methods} is the number that its entry probe reports. */
    record ProbedMethod(String className, String name, int line, List<Integer> sites) {}

    record Skipped(String file, String reason, boolean lacksLines) {}

    record Result(List<ProbedMethod> methods, List<Skipped> skipped) {}

    private Prober(Request request) {
        classes = request.classes();
        sitesByFile = request.sites().stream().collect(Collectors.groupingBy(Site::file));
    }

    static Result probe(Request request) throws IOException {
        Prober prober = new Prober(request);
        Files.createDirectories(request.out());
        if (!Files.isDirectory(request.classes())) {
            return prober.result;
        }
        try (Stream<Path> walk = Files.walk(request.classes())) {
            for (Path file : walk.filter(path -> path.toString().endsWith(".class")).sorted().toList()) {
                Path relative = request.classes().relativize(file);
                if (relative.startsWith("META-INF") || relative.endsWith("module-info.class")) {
                    continue;
                }
                Path copy = request.out().resolve(relative);
                Files.createDirectories(copy.getParent());
                Files.write(copy, prober.probeOrKeep(Files.readAllBytes(file), relative));
            }
        }
        return prober.result;
    }

    private byte[] probeOrKeep(byte[] classFile, Path relative) {
        String likelySource = relative.toString().replace('\\', '/').replaceAll("(\\$[^/]*)?\\.class$", ".java");
        Set<String> tooLarge = new HashSet<>();
        while (true) {
            try {
                return probeClass(classFile, tooLarge);
            } catch (MethodTooLargeException large) {
                result.skipped().add(new Skipped(likelySource, "probes would push " + large.getMethodName() + " past the JVM's 64 KB limit", false));
                if (!tooLarge.add(large.getMethodName() + large.getDescriptor())) {
                    return classFile;
                }
            } catch (RuntimeException unreadable) {
                result.skipped().add(new Skipped(likelySource, "its class file cannot be read (" + unreadable.getMessage() + ")", false));
                return classFile;
            }
        }
    }

    private byte[] probeClass(byte[] classFile, Set<String> tooLarge) {
        ClassNode type = new ClassNode();
        new ClassReader(classFile).accept(type, ClassReader.EXPAND_FRAMES);
        String folder = type.name.substring(0, type.name.lastIndexOf('/') + 1);
        String fileName = type.sourceFile != null ? type.sourceFile : type.name.substring(folder.length()).split("\\$")[0] + ".java";
        List<Site> sitesOfFile = sitesByFile.getOrDefault(folder + fileName, List.of());

        List<ProbedMethod> probed = new ArrayList<>();
        boolean hasCode = false;
        for (MethodNode method : type.methods) {
            boolean isGenerated = (method.access & Opcodes.ACC_SYNTHETIC) != 0 && !method.name.startsWith("lambda$");
            if (method.instructions.size() == 0 || isGenerated || tooLarge.contains(method.name + method.desc)) {
                continue;
            }
            hasCode = true;
            LineNumberNode firstLine = firstLine(method);
            if (firstLine == null) {
                continue;
            }
            Map<AbstractInsnNode, Site> throwInstructions = ThrowMatcher.match(type, method, sitesOfFile);
            throwInstructions.forEach((instruction, site) -> probeTarget(type, method, instruction, site));
            NullProbes.add(type, method);
            List<Integer> sites = throwInstructions.values().stream().map(Site::id).distinct().toList();
            method.instructions.insert(Bytecode.list(
                    new LdcInsnNode(result.methods().size() + probed.size()),
                    Bytecode.callProbes(sites.isEmpty() ? "enter" : "enterWithStack", "(I)V")));
            probed.add(new ProbedMethod(type.name.replace('/', '.'), method.name, firstLine.line, sites));
        }
        if (hasCode && probed.isEmpty()) {
            result.skipped().add(new Skipped(folder + fileName, "its classes have no line tables; compile with -g", true));
        }
        ClassWriter writer = new ClassWriter(ClassWriter.COMPUTE_MAXS);
        type.accept(writer);
        byte[] written = writer.toByteArray();
        result.methods().addAll(probed);
        return written;
    }

    private static LineNumberNode firstLine(MethodNode method) {
        for (AbstractInsnNode instruction : method.instructions) {
            if (instruction instanceof LineNumberNode number) {
                return number;
            }
        }
        return null;
    }

    private void probeTarget(ClassNode type, MethodNode method, AbstractInsnNode instruction, Site site) {
        switch (site.kind()) {
            case THROW -> probeThrow(type, method, instruction, site);
            case NULL_CHECK -> method.instructions.insertBefore(instruction, fire(site));
            case CALLEE -> probeCall(type, method, instruction,
                    fireIf(Bytecode.list(Bytecode.call("Intent", "isChecksOwn", "(Ljava/lang/Throwable;)Z")), site));
            case ARGUMENT -> probeArgument(method, (MethodInsnNode) instruction, site);
            case REFERENCE -> probeReference(method, (InvokeDynamicInsnNode) instruction, site);
            case SUPPLIER -> probeCall(type, method, instruction, fireIf(Bytecode.list(new LdcInsnNode(site.exception()),
                    Bytecode.call("Intent", "isSupplied", "(Ljava/lang/Throwable;Ljava/lang/String;)Z")), site));
            case PUBLISHER -> probePublisher(method, (MethodInsnNode) instruction, site);
        }
    }

    /** In {@code switchIfEmpty(Mono.error(e))} the call always runs. Only a subscriber shows whether {@code e} is raised. */
    private static void probePublisher(MethodNode method, MethodInsnNode call, Site site) {
        InsnList after = fireLater(site);
        after.add(new MethodInsnNode(Opcodes.INVOKEVIRTUAL, call.owner, "doOnError", "(" + CONSUMER + ")L" + call.owner + ";", false));
        method.instructions.insert(call, after);
    }

    /** Makes it refer to a stand-in, which captures a probe besides the receiver, if that is bound. */
    private static void probeReference(MethodNode method, InvokeDynamicInsnNode link, Site site) {
        Handle original = (Handle) link.bsmArgs[1];
        String receiver = "L" + original.getOwner() + ";";
        String parameters = link.desc.startsWith("()") ? CONSUMER + receiver : receiver + CONSUMER;
        String descriptor = original.getDesc().replace("()", "(" + parameters + ")");
        link.bsmArgs[1] = new Handle(Opcodes.H_INVOKESTATIC, "throwline/probe/references/StandIns", original.getName(), descriptor, false);
        link.desc = link.desc.replace(")", CONSUMER + ")");
        method.instructions.insertBefore(link, fireLater(site));
    }

    private static void probeArgument(MethodNode method, MethodInsnNode call, Site site) {
        InsnList before = new InsnList();
        VarInsnNode exception = Bytecode.copyOperands(method, List.of(Type.getArgumentTypes(call.desc)), before).get(0);
        before.add(exception);
        before.add(fireIf(isPresent(), site));
        before.add(new InsnNode(Opcodes.POP));
        method.instructions.insertBefore(call, before);
    }

    private void probeThrow(ClassNode type, MethodNode method, AbstractInsnNode athrow, Site site) {
        String form = site.operand().form();
        AbstractInsnNode producer = Bytecode.producer(athrow);
        if (form.equals("call")) {
            method.instructions.insert(athrow, probeThrowingHelper(type, method, (MethodInsnNode) producer, site));
        }
        // The statement `throw null;` is written to do just that. In `throw a ? b : null`, a frame comes between.
        boolean throwsLiteralNull = athrow.getPrevious().getOpcode() == Opcodes.ACONST_NULL;
        if (form.equals("new") || throwsLiteralNull) {
            method.instructions.insertBefore(athrow, fire(site));
        } else {
            method.instructions.insertBefore(athrow, fireIf(isPresent(), site));
        }
    }

    /**
     * In {@code throw fail(x)} the callee may throw by itself, and the ATHROW never runs. Returns a handler
     * that sees that. It belongs right after the ATHROW, inside the same try blocks.
     */
    private InsnList probeThrowingHelper(ClassNode type, MethodNode method, MethodInsnNode call, Site site) {
        InsnList before = new InsnList();
        for (VarInsnNode load : Bytecode.copyOperands(method, List.of(Type.getArgumentTypes(call.desc)), before)) {
            if (load.getOpcode() == Opcodes.ALOAD) {
                before.add(load);
                before.add(Bytecode.call("Intent", "handedToHelper", "(Ljava/lang/Object;)V"));
            }
        }
        method.instructions.insertBefore(call, before);

        // A method that gives any object, such as `list.get(0)`, is not there to throw.
        boolean givesException = !call.desc.endsWith(")Ljava/lang/Object;");
        boolean isLibrarys = !Files.exists(classes.resolve(call.owner + ".class"));
        String libraryHelper = givesException && isLibrarys ? call.owner.replace('/', '.') + "." + call.name : "";
        InsnList isOwn = Bytecode.list(
                new LdcInsnNode(libraryHelper), Bytecode.call("Intent", "isHelpersOwn", "(Ljava/lang/Throwable;Ljava/lang/String;)Z"));
        return handlerAround(type, method, call, fireIf(isOwn, site));
    }

    /** No jump passes the handler, so it goes to the method's end, and the call's try blocks are extended to it. */
    private static void probeCall(ClassNode type, MethodNode method, AbstractInsnNode call, InsnList probe) {
        InsnList code = method.instructions;
        List<TryCatchBlockNode> around = method.tryCatchBlocks.stream()
                .filter(block -> code.indexOf(block.start) < code.indexOf(call) && code.indexOf(call) < code.indexOf(block.end))
                .toList();
        InsnList handler = handlerAround(type, method, call, probe);
        LabelNode start = (LabelNode) handler.getFirst();
        LabelNode end = new LabelNode();
        code.add(handler);
        code.add(end);
        around.forEach(block -> method.tryCatchBlocks.add(new TryCatchBlockNode(start, end, block.handler, block.type)));
    }

    /** Returns code that shows what {@code call} throws to {@code probe} and rethrows it, for the caller to place. */
    private static InsnList handlerAround(ClassNode type, MethodNode method, AbstractInsnNode call, InsnList probe) {
        LabelNode start = new LabelNode();
        LabelNode end = new LabelNode();
        LabelNode handler = new LabelNode();
        InsnList code = Bytecode.list(handler);
        if ((type.version & 0xffff) >= Opcodes.V1_6) {
            Object[] locals = localsAt(type, method, call);
            code.add(new FrameNode(Opcodes.F_NEW, locals.length, locals, 1, new Object[] {Bytecode.THROWABLE}));
        }
        code.add(probe);
        code.add(new InsnNode(Opcodes.ATHROW));
        method.instructions.insertBefore(call, start);
        method.instructions.insert(call, end);
        method.tryCatchBlocks.add(0, new TryCatchBlockNode(start, end, handler, null));
        return code;
    }

    /** In a frame's notation, where a long or a double takes one entry. */
    private static Object[] localsAt(ClassNode type, MethodNode method, AbstractInsnNode at) {
        AnalyzerAdapter analyzer = new AnalyzerAdapter(type.name, method.access, method.name, method.desc, null);
        for (AbstractInsnNode node = method.instructions.getFirst(); node != at; node = node.getNext()) {
            node.accept(analyzer);
        }
        List<Object> locals = new ArrayList<>();
        for (int slot = 0; slot < analyzer.locals.size(); slot++) {
            Object local = analyzer.locals.get(slot);
            locals.add(local instanceof String || local instanceof Integer ? local : Opcodes.TOP);
            if (local.equals(Opcodes.LONG) || local.equals(Opcodes.DOUBLE)) {
                slot++;
            }
        }
        return locals.toArray();
    }

    private static InsnList fire(Site site) {
        return Bytecode.list(new InsnNode(Opcodes.DUP), new LdcInsnNode(site.id()), Bytecode.callProbes("fire", "(Ljava/lang/Throwable;I)V"));
    }

    /** Leaves a consumer that reports the exception that it is given. */
    private static InsnList fireLater(Site site) {
        return Bytecode.list(new LdcInsnNode(site.id()), Bytecode.callProbes("fireLater", "(I)" + CONSUMER));
    }

    private static InsnList isPresent() {
        return Bytecode.list(Bytecode.call("Intent", "isPresent", "(Ljava/lang/Throwable;)Z"));
    }

    /** {@code test} takes the exception from the stack, and leaves whether it counts. */
    private static InsnList fireIf(InsnList test, Site site) {
        InsnList code = Bytecode.list(new InsnNode(Opcodes.DUP), new InsnNode(Opcodes.DUP));
        code.add(test);
        code.add(new LdcInsnNode(site.id()));
        code.add(Bytecode.callProbes("fireIf", "(Ljava/lang/Throwable;ZI)V"));
        return code;
    }
}
