package throwline.inline.tool;

import com.sun.source.tree.BinaryTree;
import com.sun.source.tree.CompoundAssignmentTree;
import com.sun.source.tree.ConditionalExpressionTree;
import com.sun.source.tree.ExpressionStatementTree;
import com.sun.source.tree.MemberSelectTree;
import com.sun.source.tree.MethodInvocationTree;
import com.sun.source.tree.Tree;
import com.sun.source.tree.UnaryTree;
import com.sun.source.util.TreeScanner;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.IntStream;
import javax.lang.model.type.TypeKind;
import javax.lang.model.util.Types;

/** Small faults for a target: another operator, constant or method, a call left out, arguments swapped, or a fixed condition. */
final class Mutants extends TreeScanner<Void, Void> {
    private static final int MAX_MUTANTS = 24;
    private static final Map<String, String> OPERATORS = Map.ofEntries(
            Map.entry("AND", "| ^"), Map.entry("OR", "& ^"), Map.entry("XOR", "& |"), Map.entry("LEFT_SHIFT", ">>"),
            Map.entry("RIGHT_SHIFT", "<< >>>"), Map.entry("UNSIGNED_RIGHT_SHIFT", "<< >>"), Map.entry("PLUS", "-"),
            Map.entry("MINUS", "+"), Map.entry("MULTIPLY", "/ +"), Map.entry("DIVIDE", "* %"), Map.entry("REMAINDER", "/"),
            Map.entry("LESS_THAN", "<= >="), Map.entry("LESS_THAN_EQUAL", "< >"), Map.entry("GREATER_THAN", ">= <="),
            Map.entry("GREATER_THAN_EQUAL", "> <"), Map.entry("EQUAL_TO", "!="), Map.entry("NOT_EQUAL_TO", "=="),
            Map.entry("CONDITIONAL_AND", "||"), Map.entry("CONDITIONAL_OR", "&&"));
    private static final List<List<String>> TWIN_METHODS = List.of(
            List.of("indexOf", "lastIndexOf"), List.of("startsWith", "endsWith"), List.of("matches", "find"),
            List.of("anyMatch", "allMatch"), List.of("min", "max"), List.of("toLowerCase", "toUpperCase"),
            List.of("replaceAll", "replaceFirst"), List.of("limit", "skip"), List.of("rotateLeft", "rotateRight"),
            List.of("equals", "equalsIgnoreCase"));

    private final Unit unit;
    private final Copier copier;
    private final List<Mutant> found = new ArrayList<>();

    /** @param text what stands in the place of {@code tree}, given a way to get the text of any tree */
    record Mutant(Tree tree, Function<Function<Tree, String>, String> text) {}

    private Mutants(Unit unit, Copier copier) {
        this.unit = unit;
        this.copier = copier;
    }

    /** Some will not compile. Of too many, an even spread is taken. */
    static List<Mutant> of(Code code, Copier copier) {
        Mutants mutants = new Mutants(code.unit(), copier);
        if (code.isCondition()) {
            // Killing both takes a test of each branch.
            for (String fixed : List.of(" || true)", " && false)")) {
                mutants.add(code.last(), text -> "(" + text.apply(code.last()) + fixed);
            }
        }
        mutants.scan(code.trees(), null);
        List<Mutant> all = mutants.found;
        int count = Math.min(all.size(), MAX_MUTANTS);
        return IntStream.range(0, count).mapToObj(at -> all.get(at * all.size() / count)).toList();
    }

    @Override
    public Void scan(Tree tree, Void unused) {
        if (tree == null || copier.isReplaced(tree) || unit.file.end(tree) <= unit.file.start(tree)) {
            return null;
        } else if (tree instanceof BinaryTree binary) {
            for (String operator : otherOperators(tree)) {
                add(tree, text -> "(" + operand(text, binary.getLeftOperand()) + " " + operator + " " + operand(text, binary.getRightOperand()) + ")");
            }
        } else if (tree instanceof CompoundAssignmentTree assignment) {
            for (String operator : otherOperators(tree)) {
                add(tree, text -> text.apply(assignment.getVariable()) + " " + operator + "= " + text.apply(assignment.getExpression()));
            }
        } else if (tree instanceof UnaryTree unary) {
            boolean isStep = tree.getKind().name().endsWith("CREMENT");
            String other = tree.getKind().name().endsWith("INCREMENT") ? "--" : "++";
            add(tree, text -> !isStep ? text.apply(unary.getExpression())
                    : tree.getKind().name().startsWith("PREFIX") ? other + text.apply(unary.getExpression()) : text.apply(unary.getExpression()) + other);
        } else if (tree instanceof ConditionalExpressionTree choice) {
            add(choice.getCondition(), text -> "!(" + text.apply(choice.getCondition()) + ")");
        } else if (tree instanceof MethodInvocationTree call) {
            mutateCall(call);
        } else {
            mutateConstant(tree, unit.constant(tree));
        }
        return super.scan(tree, unused);
    }

    private static String operand(Function<Tree, String> text, Tree operand) {
        return operand instanceof BinaryTree ? "(" + text.apply(operand) + ")" : text.apply(operand);
    }

    private List<String> otherOperators(Tree tree) {
        boolean joinsTexts = String.valueOf(unit.type(tree)).equals("java.lang.String");
        return joinsTexts ? List.of() : List.of(OPERATORS.get(tree.getKind().name().replace("_ASSIGNMENT", "")).split(" "));
    }

    private void mutateConstant(Tree tree, Object value) {
        if (value instanceof Boolean) {
            add(tree, text -> "!" + text.apply(tree));
        } else if (value instanceof String string) {
            add(tree, text -> string.isEmpty() ? "\"x\"" : "\"\"");
        } else if (value != null) {
            boolean isNarrow = value instanceof Character || value instanceof Byte || value instanceof Short;
            String cast = isNarrow ? "(" + TypeNames.of(unit.type(tree)) + ") " : "";
            add(tree, text -> cast + "(" + text.apply(tree) + " + 1)");
            add(tree, text -> cast + "(" + text.apply(tree) + " - 1)");
        }
    }

    private void mutateCall(MethodInvocationTree call) {
        Types types = unit.task.getTypes();
        if (call.getMethodSelect() instanceof MemberSelectTree select) {
            for (List<String> twins : TWIN_METHODS) {
                int at = twins.indexOf(select.getIdentifier().toString());
                if (at >= 0) {
                    add(select, text -> text.apply(select.getExpression()) + "." + twins.get(1 - at));
                }
            }
            boolean isUsed = !(unit.parent(call) instanceof ExpressionStatementTree) && unit.type(call).getKind() == TypeKind.DECLARED;
            if (isUsed && types.isSameType(unit.type(call), unit.type(select.getExpression()))) {
                add(call, text -> text.apply(select.getExpression()));
            }
        }
        List<? extends Tree> arguments = call.getArguments();
        for (int i = 1; i < arguments.size(); i++) {
            int second = i;
            if (types.isSameType(unit.type(arguments.get(i - 1)), unit.type(arguments.get(i)))) {
                add(call, text -> text.apply(call.getMethodSelect()) + "(" + String.join(", ", IntStream.range(0, arguments.size())
                        .mapToObj(at -> text.apply(arguments.get(at == second ? at - 1 : at == second - 1 ? second : at))).toList()) + ")");
            }
        }
    }

    private void add(Tree tree, Function<Function<Tree, String>, String> text) {
        found.add(new Mutant(tree, text));
    }
}
