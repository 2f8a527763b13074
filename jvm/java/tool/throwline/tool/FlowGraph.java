package throwline.tool;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import org.objectweb.asm.Handle;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.tree.AbstractInsnNode;
import org.objectweb.asm.tree.ClassNode;
import org.objectweb.asm.tree.FieldInsnNode;
import org.objectweb.asm.tree.InvokeDynamicInsnNode;
import org.objectweb.asm.tree.JumpInsnNode;
import org.objectweb.asm.tree.LabelNode;
import org.objectweb.asm.tree.LdcInsnNode;
import org.objectweb.asm.tree.LookupSwitchInsnNode;
import org.objectweb.asm.tree.MethodInsnNode;
import org.objectweb.asm.tree.MethodNode;
import org.objectweb.asm.tree.TableSwitchInsnNode;
import org.objectweb.asm.tree.TryCatchBlockNode;

/**
 * Numbers the entries, handlers, branch outcomes and throws of probed classes, and finds which can
 * follow which with no other branch between. A search measures its way to a throw in these steps.
 */
public final class FlowGraph {
    final List<Set<Integer>> successors = new ArrayList<>();
    /** By the method's key. */
    final Map<String, Integer> entries = new TreeMap<>();
    /** By the throw's number. The node after a throw's stands for getting there by accident, and lies on no path. */
    final Map<Integer, Integer> throwNodes = new TreeMap<>();

    private final Map<MethodNode, Integer> entryOf = new HashMap<>();
    /** The first node of a branch, or that of a handler's label. */
    private final Map<AbstractInsnNode, Integer> nodeAt = new HashMap<>();
    private final Map<String, ClassNode> types = new HashMap<>();
    private final Map<String, Map<ClassNode, MethodNode>> bySignature = new HashMap<>();

    FlowGraph(List<ClassNode> classes) {
        for (ClassNode type : classes) {
            types.put(type.name, type);
            type.methods.stream().filter(method -> method.instructions.size() > 0).forEach(method -> number(type, method));
        }
        for (ClassNode type : classes) {
            List<MethodNode> methods = type.methods.stream().filter(entryOf::containsKey).toList();
            methods.forEach(this::link);
            // To have an object is a step towards its methods, whoever calls them.
            for (MethodNode constructor : methods.stream().filter(method -> method.name.equals("<init>")).toList()) {
                int made = newNodes(1);
                successors.get(entry(constructor)).add(made);
                methods.stream()
                        .filter(method -> (method.access & (Opcodes.ACC_STATIC | Opcodes.ACC_PRIVATE)) == 0 && !method.name.equals("<init>"))
                        .forEach(method -> successors.get(made).add(entry(method)));
            }
        }
    }

    int entry(MethodNode method) {
        return entryOf.get(method);
    }

    int node(AbstractInsnNode branchOrHandler) {
        return nodeAt.get(branchOrHandler);
    }

    /** Where each outcome of a branch goes: the jump before the way straight on, the cases before the default. */
    public static List<AbstractInsnNode> outcomes(AbstractInsnNode instruction) {
        List<AbstractInsnNode> outcomes = new ArrayList<>();
        if (instruction instanceof JumpInsnNode jump && jump.getOpcode() != Opcodes.GOTO && jump.getOpcode() != Opcodes.JSR) {
            outcomes.addAll(List.of(jump.label, jump.getNext()));
        } else if (!cases(instruction).isEmpty()) {
            outcomes.addAll(cases(instruction).values());
            outcomes.add(instruction instanceof TableSwitchInsnNode table ? table.dflt : ((LookupSwitchInsnNode) instruction).dflt);
        }
        return outcomes;
    }

    /** A switch's cases, without the gaps that a table fills with its default. */
    static Map<Integer, LabelNode> cases(AbstractInsnNode instruction) {
        Map<Integer, LabelNode> cases = new TreeMap<>();
        if (instruction instanceof TableSwitchInsnNode table) {
            for (int i = 0; i < table.labels.size(); i++) {
                cases.put(table.min + i, table.labels.get(i));
            }
            cases.values().removeIf(label -> label == table.dflt);
        } else if (instruction instanceof LookupSwitchInsnNode lookup) {
            for (int i = 0; i < lookup.labels.size(); i++) {
                cases.put(lookup.keys.get(i), lookup.labels.get(i));
            }
        }
        return cases;
    }

    /** The number of the throw that a probe reports, or null for any other instruction. */
    static Integer throwAt(AbstractInsnNode instruction) {
        return instruction instanceof MethodInsnNode call && call.owner.equals("throwline/probe/Probes") && call.name.startsWith("fire")
                ? (Integer) ((LdcInsnNode) call.getPrevious()).cst
                : null;
    }

    private void number(ClassNode type, MethodNode method) {
        entryOf.put(method, newNodes(1));
        entries.putIfAbsent(Bytecode.key(type.name, method.name, method.desc), entry(method));
        bySignature.computeIfAbsent(method.name + method.desc, key -> new HashMap<>()).put(type, method);
        method.tryCatchBlocks.forEach(block -> nodeAt.computeIfAbsent(block.handler, label -> newNodes(1)));
        for (AbstractInsnNode instruction : method.instructions) {
            if (!outcomes(instruction).isEmpty()) {
                nodeAt.put(instruction, newNodes(outcomes(instruction).size()));
            } else if (throwAt(instruction) != null) {
                throwNodes.computeIfAbsent(throwAt(instruction), site -> newNodes(2));
            }
        }
    }

    private int newNodes(int count) {
        for (int i = 0; i < count; i++) {
            successors.add(new TreeSet<>());
        }
        return successors.size() - count;
    }

    private void link(MethodNode method) {
        follow(method, entry(method), method.instructions.getFirst());
        method.tryCatchBlocks.forEach(block -> follow(method, node(block.handler), block.handler));
        for (AbstractInsnNode instruction : method.instructions) {
            List<AbstractInsnNode> outcomes = outcomes(instruction);
            for (int i = 0; i < outcomes.size(); i++) {
                follow(method, node(instruction) + i, outcomes.get(i));
            }
        }
    }

    private void follow(MethodNode method, int from, AbstractInsnNode start) {
        Set<Integer> next = successors.get(from);
        Set<AbstractInsnNode> jumpedTo = new HashSet<>();
        AbstractInsnNode at = start;
        while (at != null) {
            int opcode = at.getOpcode();
            int outcomes = outcomes(at).size();
            for (int i = 0; i < outcomes; i++) {
                next.add(node(at) + i);
            }
            if (throwAt(at) != null) {
                next.add(throwNodes.get(throwAt(at)));
            } else if (at instanceof MethodInsnNode call) {
                addCallees(call.owner, call.name + call.desc, opcode == Opcodes.INVOKEVIRTUAL || opcode == Opcodes.INVOKEINTERFACE, next);
            } else if (at instanceof FieldInsnNode read && mayHoldLambda(read)) {
                addLambdasOfInitialiser(types.get(read.owner), next);
            } else {
                addLambdaBody(at, next);
            }
            if (at instanceof MethodInsnNode || opcode == Opcodes.CHECKCAST) {
                int position = method.instructions.indexOf(at);
                for (TryCatchBlockNode block : method.tryCatchBlocks) {
                    if (method.instructions.indexOf(block.start) < position && position < method.instructions.indexOf(block.end)) {
                        next.add(node(block.handler));
                    }
                }
            }
            if (outcomes > 0 || opcode == Opcodes.ATHROW || opcode >= Opcodes.IRETURN && opcode <= Opcodes.RETURN) {
                return;
            }
            at = opcode != Opcodes.GOTO ? at.getNext() : jumpedTo.add(at) ? ((JumpInsnNode) at).label : null;
        }
    }

    /** Whether it reads a field that a static initialiser may have given a lambda, as in a table of handlers or an enum. */
    private boolean mayHoldLambda(FieldInsnNode read) {
        ClassNode owner = types.get(read.owner);
        if (owner == null || !read.desc.endsWith(";") || read.desc.matches("Ljava/lang/String;|.*Log(ger)?;")) {
            return false;
        }
        boolean isOfEnum = (owner.access & Opcodes.ACC_ENUM) != 0;
        return read.getOpcode() == Opcodes.GETSTATIC || read.getOpcode() == Opcodes.GETFIELD && isOfEnum;
    }

    /** No test can call an initialiser, so the way to its lambdas starts where they are fetched. */
    private void addLambdasOfInitialiser(ClassNode type, Set<Integer> next) {
        for (MethodNode method : type.methods) {
            if (method.name.equals("<clinit>")) {
                method.instructions.forEach(instruction -> addLambdaBody(instruction, next));
            }
        }
    }

    private void addLambdaBody(AbstractInsnNode instruction, Set<Integer> next) {
        if (instruction instanceof InvokeDynamicInsnNode lambda && lambda.bsmArgs.length > 1 && lambda.bsmArgs[1] instanceof Handle body) {
            addCallees(body.getOwner(), body.getName() + body.getDesc(), true, next);
        }
    }

    private void addCallees(String owner, String signature, boolean isVirtual, Set<Integer> next) {
        if (types.containsKey(owner)) {
            bySignature.getOrDefault(signature, Map.of()).forEach((type, method) -> {
                boolean isInherited = !method.name.equals("<init>") && inherits(owner, type.name);
                if (type.name.equals(owner) || isInherited || isVirtual && inherits(type.name, owner)) {
                    next.add(entry(method));
                }
            });
        }
    }

    private boolean inherits(String name, String ancestor) {
        Deque<String> pending = new ArrayDeque<>(List.of(name));
        while (!pending.isEmpty() && !pending.peek().equals(ancestor)) {
            ClassNode type = types.get(pending.pop());
            if (type != null && type.superName != null) {
                pending.add(type.superName);
                pending.addAll(type.interfaces);
            }
        }
        return !pending.isEmpty();
    }
}
