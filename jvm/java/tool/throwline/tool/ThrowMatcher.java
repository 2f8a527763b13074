package throwline.tool;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import org.objectweb.asm.Handle;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.tree.AbstractInsnNode;
import org.objectweb.asm.tree.ClassNode;
import org.objectweb.asm.tree.FieldInsnNode;
import org.objectweb.asm.tree.InvokeDynamicInsnNode;
import org.objectweb.asm.tree.LdcInsnNode;
import org.objectweb.asm.tree.LineNumberNode;
import org.objectweb.asm.tree.MethodInsnNode;
import org.objectweb.asm.tree.MethodNode;
import org.objectweb.asm.tree.TryCatchBlockNode;
import org.objectweb.asm.tree.VarInsnNode;

/**
 * Finds the source throw behind each ATHROW of a method, and the target behind each call that is one.
 *
 * <p>The line is not enough. In {@code try { if (a) throw new A(); } finally { if (b) throw e; }}
 * javac emits four on one line: {@code new A()}, two copies of {@code e}, and its own rethrow that
 * ends the {@code finally}. So the compiler's own are set aside, and the rest are told apart by
 * what they throw, by where they are, and last by their order.
 */
final class ThrowMatcher {
    private ThrowMatcher() {}

    record Operand(String form, String name) {}

    /** Where a target's exception comes from. The last five mirror {@code ExceptionSource} in {@code core/src/index.rs}. */
    enum Kind {
        THROW, NULL_CHECK, CALLEE, ARGUMENT, PUBLISHER, SUPPLIER, REFERENCE
    }

    /**
     * @param callee the name of the method whose call is the target; the message of a null check that Lombok wrote; null
     *     for a {@code throw}
     * @param calleeOwner the class that the call names, if that is known
     * @param file the package's path and the file's name, such as {@code com/acme/Parser.java}
     */
    record Site(int id, Kind kind, String callee, String calleeOwner, String exception, String file, int line, int endLine, Operand operand,
            String className, String method, boolean inLambda) {
        boolean isCall(MethodInsnNode call, int at) {
            return kind != Kind.REFERENCE && line == at && call.name.equals(callee) && (calleeOwner == null || calleeOwner.equals(call.owner.replace('/', '.')));
        }

        /** A method reference has no line of its own, so the site has those of its method. */
        boolean isReference(InvokeDynamicInsnNode link, int at) {
            return kind == Kind.REFERENCE && line <= at && at <= endLine && link.bsm.getName().equals("metafactory")
                    && link.bsmArgs[1] instanceof Handle method && method.getDesc().startsWith("()")
                    && method.getName().equals(callee) && calleeOwner.equals(method.getOwner().replace('/', '.'));
        }
    }

    /** Leaves out each instruction whose source is in doubt. */
    static Map<AbstractInsnNode, Site> match(ClassNode type, MethodNode method, List<Site> sitesOfFile) {
        Map<List<Site>, List<AbstractInsnNode>> byPossibleSites = new LinkedHashMap<>();
        int line = 0;
        boolean inAssert = false;
        for (AbstractInsnNode instruction : method.instructions) {
            if (instruction instanceof LineNumberNode number) {
                line = number.line;
            } else if (instruction instanceof FieldInsnNode field && field.name.equals("$assertionsDisabled")) {
                inAssert = field.getOpcode() == Opcodes.GETSTATIC;
            } else if (instruction instanceof MethodInsnNode || instruction instanceof InvokeDynamicInsnNode) {
                int at = line;
                List<Site> possible = sitesOfFile.stream()
                        .filter(site -> instruction instanceof MethodInsnNode call ? site.isCall(call, at) : site.isReference((InvokeDynamicInsnNode) instruction, at))
                        .toList();
                possible = prefer(possible, site -> site.className().equals(type.name.replace('/', '.')));
                possible = prefer(possible, site -> site.inLambda() == method.name.startsWith("lambda$"));
                possible = prefer(possible, site -> site.method().equals(method.name));
                byPossibleSites.computeIfAbsent(possible, key -> new ArrayList<>()).add(instruction);
            } else if (instruction.getOpcode() == Opcodes.ATHROW) {
                AbstractInsnNode producer = Bytecode.producer(instruction);
                if (inAssert && producer instanceof MethodInsnNode call && call.owner.equals("java/lang/AssertionError")) {
                    inAssert = false;
                } else if (!isCompilersRethrow(method, producer)) {
                    List<Site> possible = possibleSites(type, method, producer, line, sitesOfFile);
                    byPossibleSites.computeIfAbsent(possible, key -> new ArrayList<>()).add(instruction);
                }
            }
        }
        Map<AbstractInsnNode, Site> matched = new LinkedHashMap<>();
        byPossibleSites.forEach((sites, instructions) -> {
            if (sites.size() == 1 || sites.size() == instructions.size()) {
                for (int i = 0; i < instructions.size(); i++) {
                    matched.put(instructions.get(i), sites.get(i % sites.size()));
                }
            }
        });
        return matched;
    }

    private static List<Site> possibleSites(ClassNode type, MethodNode method, AbstractInsnNode producer, int line, List<Site> all) {
        List<Site> sites = all.stream()
                .filter(site -> site.kind() == Kind.THROW || site.kind() == Kind.NULL_CHECK && hasMessage(producer, site.callee()))
                .filter(site -> site.line() <= line && line <= site.endLine() && produces(producer, site.operand()))
                .toList();
        boolean isLambda = method.name.startsWith("lambda$");
        sites = prefer(sites, site -> site.kind() == Kind.NULL_CHECK);
        sites = prefer(sites, site -> site.className().equals(type.name.replace('/', '.')));
        sites = prefer(sites, site -> site.inLambda() == isLambda);
        sites = prefer(sites, site -> site.method().equals(method.name));
        sites = prefer(sites, site -> site.line() == line);
        return sites;
    }

    private static boolean hasMessage(AbstractInsnNode creation, String message) {
        return Bytecode.producer(creation) instanceof LdcInsnNode text && message.equals(text.cst);
    }

    private static List<Site> prefer(List<Site> sites, Predicate<Site> fits) {
        List<Site> fitting = sites.stream().filter(fits).toList();
        return fitting.isEmpty() ? sites : fitting;
    }

    private static boolean produces(AbstractInsnNode producer, Operand operand) {
        // Before Java 11, a nested class reaches a private member through a method named access$N.
        boolean isAccessor = producer instanceof MethodInsnNode call && call.name.startsWith("access$");
        return switch (operand.form()) {
            case "new" -> producer instanceof MethodInsnNode call && call.name.equals("<init>") && isClass(call.owner, operand.name());
            case "call" -> isAccessor || producer instanceof MethodInsnNode call && call.name.equals(operand.name());
            case "field" -> isAccessor || producer instanceof FieldInsnNode field && field.name.equals(operand.name());
            case "local" -> producer instanceof VarInsnNode
                    || producer instanceof FieldInsnNode field && field.name.equals("val$" + operand.name());
            default -> true;
        };
    }

    /** Compilers may number local and anonymous classes differently, so the numbers do not count. */
    private static boolean isClass(String internalName, String binaryName) {
        return internalName.replace('/', '.').replaceAll("\\$\\d+", "").equals(binaryName.replaceAll("\\$\\d+", ""));
    }

    /**
     * Whether a variable holds what the compiler's own handler caught: one for any exception
     * ({@code finally}, {@code synchronized}), or one for Throwable that the source does not name
     * (try-with-resources).
     */
    private static boolean isCompilersRethrow(MethodNode method, AbstractInsnNode producer) {
        if (!(producer instanceof VarInsnNode load)) {
            return false;
        }
        boolean addsSuppressed = false;
        AbstractInsnNode store = load;
        while (store != null && !(store.getOpcode() == Opcodes.ASTORE && ((VarInsnNode) store).var == load.var)) {
            addsSuppressed |= store instanceof MethodInsnNode call && call.name.equals("addSuppressed");
            store = store.getPrevious();
        }
        boolean hasNames = method.localVariables != null && !method.localVariables.isEmpty();
        boolean isUnnamed = hasNames ? !isNamed(method, load) : addsSuppressed;
        for (TryCatchBlockNode block : method.tryCatchBlocks) {
            if (Bytecode.next(block.handler) == store && (block.type == null || block.type.equals(Bytecode.THROWABLE) && isUnnamed)) {
                return true;
            }
        }
        return false;
    }

    private static boolean isNamed(MethodNode method, VarInsnNode load) {
        int at = method.instructions.indexOf(load);
        return method.localVariables.stream().anyMatch(variable -> variable.index == load.var
                && method.instructions.indexOf(variable.start) <= at && at <= method.instructions.indexOf(variable.end));
    }
}
