package throwline.index;

import static java.util.Map.entry;

import com.google.gson.JsonObject;
import com.sun.source.tree.ArrayAccessTree;
import com.sun.source.tree.AssignmentTree;
import com.sun.source.tree.BinaryTree;
import com.sun.source.tree.CompoundAssignmentTree;
import com.sun.source.tree.ConditionalExpressionTree;
import com.sun.source.tree.IdentifierTree;
import com.sun.source.tree.InstanceOfTree;
import com.sun.source.tree.LambdaExpressionTree;
import com.sun.source.tree.LiteralTree;
import com.sun.source.tree.MemberReferenceTree;
import com.sun.source.tree.MemberSelectTree;
import com.sun.source.tree.MethodInvocationTree;
import com.sun.source.tree.NewArrayTree;
import com.sun.source.tree.NewClassTree;
import com.sun.source.tree.ParenthesizedTree;
import com.sun.source.tree.SwitchExpressionTree;
import com.sun.source.tree.Tree;
import com.sun.source.tree.TypeCastTree;
import com.sun.source.tree.UnaryTree;
import com.sun.source.util.TreePath;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Map;
import javax.lang.model.type.TypeMirror;

/** Exports expressions, each with its erased type. */
final class ExpressionWriter {
    /** By the name of the tree's kind, which for {@code +=} is that of {@code +} and a suffix. */
    private static final Map<String, String> OPERATORS = Map.ofEntries(
            entry("PLUS", "add"),
            entry("MINUS", "subtract"),
            entry("MULTIPLY", "multiply"),
            entry("DIVIDE", "divide"),
            entry("REMAINDER", "remainder"),
            entry("LEFT_SHIFT", "shift_left"),
            entry("RIGHT_SHIFT", "shift_right"),
            entry("UNSIGNED_RIGHT_SHIFT", "shift_right_unsigned"),
            entry("AND", "bit_and"),
            entry("OR", "bit_or"),
            entry("XOR", "bit_xor"),
            entry("EQUAL_TO", "equal"),
            entry("NOT_EQUAL_TO", "not_equal"),
            entry("LESS_THAN", "less"),
            entry("LESS_THAN_EQUAL", "less_or_equal"),
            entry("GREATER_THAN", "greater"),
            entry("GREATER_THAN_EQUAL", "greater_or_equal"));

    private final BodyContext context;

    ExpressionWriter(BodyContext context) {
        this.context = context;
    }

    JsonObject write(TreePath parent, Tree tree) {
        return context.nested(() -> expression(new TreePath(parent, tree)));
    }

    List<JsonObject> write(TreePath parent, List<? extends Tree> trees) {
        return trees.stream().map(tree -> write(parent, tree)).toList();
    }

    private JsonObject expression(TreePath path) {
        Tree tree = path.getLeaf();
        if (tree instanceof ParenthesizedTree parenthesized) {
            return write(path, parenthesized.getExpression());
        } else if (tree instanceof IdentifierTree || tree instanceof MemberSelectTree) {
            return context.members.name(path);
        }
        String type = context.typeOf(path);
        if (tree instanceof LiteralTree literal) {
            return isRepresentable(literal.getValue())
                    ? Ir.expression(type, "literal", Ir.value(literal.getValue()))
                    : Ir.expression(type, "verbatim", tree.toString());
        } else if (tree instanceof MethodInvocationTree call) {
            return context.members.call(path, call, type);
        } else if (tree instanceof NewClassTree creation) {
            return context.members.creation(path, creation, type);
        } else if (tree instanceof UnaryTree unary) {
            return unary(unary.getKind(), write(path, unary.getExpression()), type);
        } else if (tree instanceof BinaryTree binary) {
            return binary(binary.getKind(), write(path, binary.getLeftOperand()), write(path, binary.getRightOperand()),
                    type);
        } else if (tree instanceof ConditionalExpressionTree choice) {
            List<Tree> parts = List.of(choice.getCondition(), choice.getTrueExpression(), choice.getFalseExpression());
            return Ir.expression(type, "conditional", write(path, parts));
        } else if (tree instanceof AssignmentTree assignment) {
            return Ir.assign(
                    write(path, assignment.getVariable()), null, write(path, assignment.getExpression()), false);
        } else if (tree instanceof CompoundAssignmentTree assignment) {
            String operator = OPERATORS.get(tree.getKind().name().replace("_ASSIGNMENT", ""));
            return Ir.assign(
                    write(path, assignment.getVariable()), operator, write(path, assignment.getExpression()), false);
        } else if (tree instanceof ArrayAccessTree access) {
            return Ir.expression(type, "element", write(path, List.of(access.getExpression(), access.getIndex())));
        } else if (tree instanceof TypeCastTree cast) {
            return cast(path, cast, type);
        } else if (tree instanceof InstanceOfTree test) {
            return instanceTest(path, test);
        } else if (tree instanceof NewArrayTree array) {
            return array.getInitializers() == null
                    ? Ir.expression(type, "array_of_length", write(path, array.getDimensions()))
                    : Ir.expression(type, "array_of", write(path, array.getInitializers()));
        } else if (tree instanceof SwitchExpressionTree choice) {
            return context.switches.expression(path, choice);
        } else if (tree instanceof LambdaExpressionTree lambda) {
            String text = "(" + context.text(tree, "lambda") + ")";
            return function(path, text, null, context.statements.write(path, lambda.getBody()));
        } else if (tree instanceof MemberReferenceTree reference) {
            Integer callee = context.shared.declarations().methodId(context.shared.trees().getElement(path));
            JsonObject function = function(path, context.text(tree, "methodReference"), callee, Ir.block());
            JsonObject bound = context.members.valueOrNull(path, reference.getQualifierExpression());
            return bound == null
                    ? function
                    : Ir.after(Ir.evaluate(Ir.expression(Ir.typeOf(bound), "non_null", bound)), function);
        }
        throw new BodyContext.NotExportable();
    }

    /** JSON cannot carry half of a surrogate pair. */
    static boolean isRepresentable(Object constant) {
        return !(constant instanceof String text) || StandardCharsets.UTF_8.newEncoder().canEncode(text);
    }

    private JsonObject function(TreePath path, String text, Integer refersTo, JsonObject body) {
        int line = context.calls.lineOf(path.getLeaf());
        JsonObject lambda = Json.object("text", text, "line", line, "refers_to", refersTo, "body", body);
        return Ir.expression(context.typeOf(path), "lambda", lambda);
    }

    private static JsonObject unary(Tree.Kind kind, JsonObject operand, String type) {
        JsonObject one = Ir.expression("int", "literal", Ir.value(1));
        return switch (kind) {
            case PREFIX_INCREMENT -> Ir.assign(operand, "add", one, false);
            case PREFIX_DECREMENT -> Ir.assign(operand, "subtract", one, false);
            case POSTFIX_INCREMENT -> Ir.assign(operand, "add", one, true);
            case POSTFIX_DECREMENT -> Ir.assign(operand, "subtract", one, true);
            case UNARY_MINUS -> Ir.expression(type, "unary", List.of("negate", operand));
            case BITWISE_COMPLEMENT -> Ir.expression(type, "unary", List.of("complement", operand));
            case LOGICAL_COMPLEMENT -> Ir.expression(type, "unary", List.of("not", operand));
            default -> Ir.expression(type, "cast", operand);
        };
    }

    private static JsonObject binary(Tree.Kind kind, JsonObject left, JsonObject right, String type) {
        return switch (kind) {
            case CONDITIONAL_AND -> Ir.test("and", left, right);
            case CONDITIONAL_OR -> Ir.test("or", left, right);
            default -> Ir.expression(type, "binary", List.of(OPERATORS.get(kind.name()), left, right));
        };
    }

    private JsonObject cast(TreePath path, TypeCastTree cast, String type) {
        JsonObject operand = write(path, cast.getExpression());
        TypeMirror from = context.mirror(new TreePath(path, cast.getExpression()));
        if (!from.getKind().isPrimitive() && context.isSubtype(from, context.mirror(path))) {
            // An upcast changes no value, but its type decides what `+` and `==` mean.
            return Ir.expression(type, "after", List.of(Ir.block(), operand));
        }
        return Ir.expression(type, "cast", operand);
    }

    private JsonObject instanceTest(TreePath path, InstanceOfTree test) {
        JsonObject value = write(path, test.getExpression());
        if (test.getPattern() == null) {
            TypeMirror type = context.mirror(new TreePath(path, test.getType()));
            return type.getKind().isPrimitive()
                    ? Ir.unknown("boolean", "(" + context.text(test, "converts") + ")", List.of(value))
                    : Ir.test("instance_of", value, context.name(type));
        }
        JsonObject subject = context.local(test, "subject", Ir.typeOf(value));
        return Ir.after(Ir.store(subject, value), context.switches.matches(path, test.getPattern(), subject));
    }
}
