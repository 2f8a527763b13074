package throwline.index;

import com.google.gson.JsonObject;
import com.sun.source.tree.BindingPatternTree;
import com.sun.source.tree.CaseTree;
import com.sun.source.tree.ExpressionTree;
import com.sun.source.tree.SwitchExpressionTree;
import com.sun.source.tree.SwitchTree;
import com.sun.source.tree.Tree;
import com.sun.source.util.TreePath;
import java.util.ArrayList;
import java.util.List;
import javax.lang.model.element.Element;

/**
 * Exports switches and patterns as plain tests on a saved selector.
 *
 * <p>This class compiles on Java 17, so it reads the tree methods of later releases by reflection.
 */
final class SwitchWriter {
    private final BodyContext context;

    SwitchWriter(BodyContext context) {
        this.context = context;
    }

    JsonObject statement(TreePath path, SwitchTree tree) {
        return write(path, tree.getExpression(), tree.getCases());
    }

    JsonObject expression(TreePath path, SwitchExpressionTree tree) {
        return Ir.after(write(path, tree.getExpression(), tree.getCases()), resultOf(path));
    }

    /** Ends the switch expression around {@code inside} with {@code value}. */
    JsonObject result(TreePath inside, JsonObject value) {
        for (TreePath up = inside; up != null; up = up.getParentPath()) {
            if (up.getLeaf() instanceof SwitchExpressionTree) {
                return Ir.block(Ir.store(resultOf(up), value), Ir.leave(context.label(up.getLeaf(), false)));
            }
        }
        throw new BodyContext.NotExportable();
    }

    private JsonObject resultOf(TreePath path) {
        return context.local(path.getLeaf(), "switchResult", context.typeOf(path));
    }

    private JsonObject write(TreePath path, ExpressionTree selectorTree, List<? extends CaseTree> trees) {
        JsonObject value = context.expressions.write(path, selectorTree);
        JsonObject selector = context.local(new Object(), "selector", Ir.typeOf(value));
        List<JsonObject> cases = new ArrayList<>();
        boolean acceptsNull = false;
        boolean hasDefault = false;
        for (CaseTree tree : trees) {
            TreePath casePath = new TreePath(path, tree);
            acceptsNull |= tree.getExpressions().stream().anyMatch(label -> label.getKind() == Tree.Kind.NULL_LITERAL);
            JsonObject test = test(casePath, tree, selector);
            hasDefault |= test == null;
            cases.add(Json.object("test", test, "body", body(casePath, tree)));
        }
        if (!hasDefault && path.getLeaf() instanceof SwitchExpressionTree) {
            JsonObject error = Ir.unknown("java.lang.Throwable", "unmatched", List.of());
            cases.add(Json.object("test", null, "body", Json.variant("throw", "value", error, "classes", List.of())));
        }
        JsonObject checked = acceptsNull ? value : Ir.expression(Ir.typeOf(value), "non_null", value);
        JsonObject choice = Ir.labelled(context.label(path.getLeaf(), false), Json.object("switch", cases));
        return Ir.block(Ir.store(selector, checked), choice);
    }

    private JsonObject body(TreePath path, CaseTree tree) {
        Tree choice = path.getParentPath().getLeaf();
        if (tree.getCaseKind() == CaseTree.CaseKind.STATEMENT) {
            return context.statements.write(path, tree.getStatements());
        } else if (choice instanceof SwitchExpressionTree && tree.getBody() instanceof ExpressionTree value) {
            return result(path, context.expressions.write(path, value));
        }
        return Ir.block(context.statements.write(path, tree.getBody()), Ir.leave(context.label(choice, false)));
    }

    /** Null for the default. */
    private JsonObject test(TreePath path, CaseTree tree, JsonObject selector) {
        List<JsonObject> alternatives = new ArrayList<>();
        for (Object each : (List<?>) part(tree, "getLabels")) {
            Tree label = (Tree) each;
            switch (label.getKind().name()) {
                case "DEFAULT_CASE_LABEL" -> {
                    return null;
                }
                case "CONSTANT_CASE_LABEL" ->
                        alternatives.add(isConstant(path, (Tree) part(label, "getConstantExpression"), selector));
                case "PATTERN_CASE_LABEL" ->
                        alternatives.add(matches(path, (Tree) part(label, "getPattern"), selector));
                default -> alternatives.add(
                        label instanceof ExpressionTree
                                ? isConstant(path, label, selector)
                                : matches(path, label, selector));
            }
        }
        if (alternatives.isEmpty()) {
            return null;
        }
        JsonObject test = anyOf(alternatives);
        return part(tree, "getGuard") instanceof Tree guard
                ? Ir.test("and", test, context.expressions.write(path, guard))
                : test;
    }

    /** Balanced, so that a case with hundreds of labels stays shallow. */
    private static JsonObject anyOf(List<JsonObject> tests) {
        int half = tests.size() / 2;
        return half == 0
                ? tests.get(0)
                : Ir.test("or", anyOf(tests.subList(0, half)), anyOf(tests.subList(half, tests.size())));
    }

    private JsonObject isConstant(TreePath parent, Tree label, JsonObject selector) {
        JsonObject constant = context.expressions.write(parent, label);
        JsonObject same = Ir.typeOf(constant).equals(Ir.STRING)
                ? context.members.stringEquals(selector, constant)
                : Ir.test("binary", "equal", selector, constant);
        JsonObject present =
                Ir.test("binary", "not_equal", selector, Ir.expression(Ir.OBJECT, "literal", Ir.value(null)));
        boolean mayBeNull = Ir.typeOf(selector).startsWith("java.lang.") && label.getKind() != Tree.Kind.NULL_LITERAL;
        return mayBeNull ? Ir.test("and", present, same) : same;
    }

    /** Whether the local {@code subject} matches {@code pattern}, binding its variable if so. */
    JsonObject matches(TreePath parent, Tree pattern, JsonObject subject) {
        TreePath path = new TreePath(parent, pattern);
        if (pattern instanceof BindingPatternTree binding) {
            Element variable = context.element(new TreePath(path, binding.getVariable()));
            String type = context.name(variable.asType());
            if (!variable.asType().getKind().isPrimitive()) {
                JsonObject bind = Ir.store(context.local(variable), Ir.expression(type, "cast", subject));
                return Ir.test("and", Ir.test("instance_of", subject, type), Ir.after(bind, Ir.bool(true)));
            }
        }
        String text = "matches(\"" + context.text(pattern, "pattern").replaceAll("[\"\\\\]", "") + "\")";
        JsonObject rest = Ir.unknown("boolean", text, List.of());
        return part(pattern, "getDeconstructor") instanceof Tree record
                ? Ir.test("and", Ir.test("instance_of", subject, context.typeOf(new TreePath(path, record))), rest)
                : rest;
    }

    /** The result of a method of the tree's public interface, or null if this JDK lacks it. */
    private static Object part(Tree tree, String method) {
        try {
            return tree.getKind().asInterface().getMethod(method).invoke(tree);
        } catch (NoSuchMethodException absent) {
            return null;
        } catch (ReflectiveOperationException failure) {
            throw new BodyContext.NotExportable();
        }
    }
}
