package throwline.tool;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.Type;
import org.objectweb.asm.tree.AbstractInsnNode;
import org.objectweb.asm.tree.ClassNode;
import org.objectweb.asm.tree.InsnList;
import org.objectweb.asm.tree.InsnNode;
import org.objectweb.asm.tree.LdcInsnNode;
import org.objectweb.asm.tree.LocalVariableNode;
import org.objectweb.asm.tree.MethodInsnNode;
import org.objectweb.asm.tree.MethodNode;
import org.objectweb.asm.tree.ParameterNode;
import org.objectweb.asm.tree.VarInsnNode;

/**
 * Writes the classes that a search runs: the probed main classes with a call of {@code BranchDistances} at
 * every branch, and those and the test classes fenced. No jump is added, so no frame changes.
 */
final class Steerer {
    private static final Set<String> TEXT_TESTS = Set.of("equals", "equalsIgnoreCase", "startsWith", "endsWith", "contains");
    /** The JDK's methods whose first two objects are compared, or are a collection and a key. */
    private static final Set<String> COMPARISONS = Set.of("compareTo", "compareToIgnoreCase", "contains", "containsKey", "endsWith",
            "equals", "get", "getOrDefault", "indexOf", "isAfter", "isBefore", "isEqual", "lastIndexOf", "regionMatches", "startsWith");
    private static final Set<String> MATCHING = Set.of("java/util/regex/Pattern.matcher", "java/lang/String.matches");
    /** Each run of a switch looks at all its cases. */
    private static final int MAX_CASES = 256;

    private final FlowGraph graph;

    record Request(Path probed, Path testClasses, Path out) {}

    record Result(List<Set<Integer>> successors, Map<String, Integer> entries, Map<Integer, Integer> throwNodes) {}

    private Steerer(FlowGraph graph) {
        this.graph = graph;
    }

    static Result steer(Request request) throws IOException {
        Files.createDirectories(request.out());
        List<ClassNode> main = Bytecode.readAll(request.probed());
        FlowGraph graph = new FlowGraph(main);
        Steerer steerer = new Steerer(graph);
        for (ClassNode type : main) {
            type.methods.stream().filter(method -> method.instructions.size() > 0).forEach(steerer::steer);
        }
        List<ClassNode> tests = Bytecode.readAll(request.testClasses());
        tests.forEach(type -> type.methods.forEach(Steerer::nameParameters));
        Set<String> written = new HashSet<>();
        // A class that is too large to steer is tried again with its fence alone.
        for (List<ClassNode> classes : List.of(main, Bytecode.readAll(request.probed()), tests)) {
            for (ClassNode type : classes.stream().filter(type -> !written.contains(type.name)).toList()) {
                type.methods.forEach(Restricting::add);
                type.methods.stream().filter(method -> method.name.equals("<clinit>")).forEach(Steerer::markInitialiser);
                if (Bytecode.write(type, request.out())) {
                    written.add(type.name);
                }
            }
        }
        return new Result(graph.successors, graph.entries, graph.throwNodes);
    }

    /** Shows reflection the names that only a debugger would see. They tell a search what to give a helper of the tests. */
    private static void nameParameters(MethodNode method) {
        if (method.parameters != null || method.localVariables == null) {
            return;
        }
        List<ParameterNode> parameters = new ArrayList<>();
        int slot = (method.access & Opcodes.ACC_STATIC) == 0 ? 1 : 0;
        for (Type parameter : Type.getArgumentTypes(method.desc)) {
            for (LocalVariableNode variable : method.localVariables) {
                if (variable.index == slot) {
                    parameters.add(new ParameterNode(variable.name, 0));
                }
            }
            slot += parameter.getSize();
        }
        if (parameters.size() == Type.getArgumentTypes(method.desc).length) {
            method.parameters = parameters;
        }
    }

    private void steer(MethodNode method) {
        InsnList code = method.instructions;
        method.tryCatchBlocks.stream().map(block -> block.handler).distinct().toList().forEach(handler -> {
            // Out of fuel, a probe in a handler that covers itself would loop for ever.
            AbstractInsnNode first = Bytecode.next(handler);
            int at = code.indexOf(first);
            if (method.tryCatchBlocks.stream().noneMatch(block -> block.handler == handler
                    && code.indexOf(block.start) < at && at < code.indexOf(block.end))) {
                code.insertBefore(first, at(graph.node(handler)));
            }
        });
        for (AbstractInsnNode instruction : code.toArray()) {
            Integer site = FlowGraph.throwAt(instruction);
            if (site != null) {
                code.insertBefore(instruction, new LdcInsnNode(graph.throwNodes.get(site)));
                // BranchDistances has the same methods as Probes, with the node as one more argument.
                MethodInsnNode probe = (MethodInsnNode) instruction;
                code.set(probe, steering(probe.name, probe.desc.replace(")", "I)")));
            } else if (instruction instanceof MethodInsnNode call && call.owner.equals("throwline/probe/Probes")) {
                code.set(instruction, new InsnNode(Opcodes.POP));
            } else if (instruction instanceof MethodInsnNode call && call.owner.startsWith("java/")) {
                reportCompared(method, call);
            } else if (!FlowGraph.cases(instruction).isEmpty()) {
                steerSwitch(code, instruction);
            } else if (!FlowGraph.outcomes(instruction).isEmpty()) {
                steerJump(code, instruction);
            }
        }
        code.insert(at(graph.entry(method)));
    }

    private static void reportCompared(MethodNode method, MethodInsnNode call) {
        InsnList before = new InsnList();
        List<Type> operands = Bytecode.operands(call);
        if (call.name.equals("hashCode") && call.owner.equals("java/lang/String") && !FlowGraph.cases(Bytecode.next(call)).isEmpty()) {
            before.add(Bytecode.list(new InsnNode(Opcodes.DUP), new LdcInsnNode(labelsOf(Bytecode.next(call))),
                    Bytecode.call("ComparedValues", "selects", "(Ljava/lang/Object;Ljava/lang/String;)V")));
        } else if (MATCHING.contains(call.owner + "." + call.name)) {
            before.add(Bytecode.list(new InsnNode(Opcodes.DUP2),
                    Bytecode.call("ComparedValues", "matches", "(Ljava/lang/Object;Ljava/lang/Object;)V")));
        } else if (COMPARISONS.contains(call.name) && operands.stream().filter(type -> type.getSort() >= Type.ARRAY).count() >= 2) {
            List<VarInsnNode> loads = Bytecode.copyOperands(method, operands, before);
            loads.stream().filter(load -> load.getOpcode() == Opcodes.ALOAD).limit(2).forEach(before::add);
            before.add(Bytecode.call("ComparedValues", "compares", "(Ljava/lang/Object;Ljava/lang/Object;)V"));
        }
        method.instructions.insertBefore(call, before);
    }

    /** A switch on a string is one on its hash code, and each case then loads its label to call {@code equals}. */
    private static String labelsOf(AbstractInsnNode select) {
        Set<Integer> hashes = FlowGraph.cases(select).keySet();
        Set<String> labels = new LinkedHashSet<>();
        for (AbstractInsnNode next = select; next != null && labels.size() < Math.min(hashes.size(), MAX_CASES); next = next.getNext()) {
            if (next instanceof LdcInsnNode load && load.cst instanceof String label && hashes.contains(label.hashCode())) {
                labels.add(label);
            }
        }
        return String.join("\0", labels);
    }

    private void steerSwitch(InsnList code, AbstractInsnNode select) {
        StringBuilder keys = new StringBuilder();
        FlowGraph.cases(select).keySet().forEach(key -> keys.append((char) (key >>> 16)).append((char) key.intValue()));
        if (keys.length() <= 2 * MAX_CASES) {
            code.insertBefore(select, Bytecode.list(new InsnNode(Opcodes.DUP), new LdcInsnNode(keys.toString()),
                    new LdcInsnNode(graph.node(select)), steering("select", "(ILjava/lang/String;I)V")));
        }
    }

    private void steerJump(InsnList code, AbstractInsnNode jump) {
        int opcode = jump.getOpcode();
        AbstractInsnNode tested = jump.getPrevious();
        InsnList operands;
        int firstOfKind;
        MethodInsnNode probe;
        if (opcode >= Opcodes.IF_ACMPEQ) {
            boolean isPair = opcode <= Opcodes.IF_ACMPNE;
            operands = isPair ? plain(Opcodes.DUP2) : plain(Opcodes.DUP, Opcodes.ACONST_NULL);
            firstOfKind = isPair ? Opcodes.IF_ACMPEQ : Opcodes.IFNULL;
            probe = steering("references", "(Ljava/lang/Object;Ljava/lang/Object;II)V");
        } else if (opcode >= Opcodes.IF_ICMPEQ) {
            operands = plain(Opcodes.DUP2);
            firstOfKind = Opcodes.IF_ICMPEQ;
            probe = steering("ints", "(IIII)V");
        } else if (tested.getOpcode() == Opcodes.LCMP) {
            code.set(tested, steering("longs", "(JJ)I"));
            operands = plain();
            firstOfKind = Opcodes.IFEQ;
            probe = steering("afterLongs", "(II)V");
        } else if (tested instanceof MethodInsnNode call && TEXT_TESTS.contains(call.name) && takesTwoObjects(call)) {
            code.insertBefore(call, Bytecode.list(new InsnNode(Opcodes.DUP2), steering("texts", "(Ljava/lang/Object;Ljava/lang/Object;)V")));
            operands = plain(Opcodes.DUP);
            firstOfKind = Opcodes.IFEQ;
            probe = steering("afterTexts", "(III)V");
        } else {
            operands = plain(Opcodes.DUP, Opcodes.ICONST_0);
            firstOfKind = Opcodes.IFEQ;
            probe = steering("ints", "(IIII)V");
        }
        operands.add(Bytecode.list(new InsnNode(Opcodes.ICONST_0 + opcode - firstOfKind), new LdcInsnNode(graph.node(jump)), probe));
        code.insertBefore(jump, operands);
    }

    private static boolean takesTwoObjects(MethodInsnNode call) {
        List<Type> operands = Bytecode.operands(call);
        return call.desc.endsWith(")Z") && operands.size() == 2
                && operands.stream().allMatch(type -> type.getSort() == Type.OBJECT);
    }

    private static void markInitialiser(MethodNode method) {
        for (AbstractInsnNode instruction : method.instructions.toArray()) {
            if (instruction.getOpcode() == Opcodes.RETURN) {
                method.instructions.insertBefore(instruction, steering("initialiserEnds", "()V"));
            }
        }
        method.instructions.insert(steering("initialiserStarts", "()V"));
    }

    private static InsnList at(int node) {
        return Bytecode.list(new LdcInsnNode(node), steering("at", "(I)V"));
    }

    private static InsnList plain(int... opcodes) {
        InsnList list = new InsnList();
        for (int opcode : opcodes) {
            list.add(new InsnNode(opcode));
        }
        return list;
    }

    private static MethodInsnNode steering(String method, String descriptor) {
        return Bytecode.call("BranchDistances", method, descriptor);
    }
}
