package throwline.index;

import com.google.gson.JsonObject;
import com.sun.source.tree.AssertTree;
import com.sun.source.tree.BlockTree;
import com.sun.source.tree.BreakTree;
import com.sun.source.tree.CatchTree;
import com.sun.source.tree.ClassTree;
import com.sun.source.tree.ContinueTree;
import com.sun.source.tree.DoWhileLoopTree;
import com.sun.source.tree.EmptyStatementTree;
import com.sun.source.tree.EnhancedForLoopTree;
import com.sun.source.tree.ExpressionStatementTree;
import com.sun.source.tree.ExpressionTree;
import com.sun.source.tree.ForLoopTree;
import com.sun.source.tree.IfTree;
import com.sun.source.tree.LabeledStatementTree;
import com.sun.source.tree.MethodTree;
import com.sun.source.tree.NewClassTree;
import com.sun.source.tree.ReturnTree;
import com.sun.source.tree.SwitchTree;
import com.sun.source.tree.SynchronizedTree;
import com.sun.source.tree.ThrowTree;
import com.sun.source.tree.Tree;
import com.sun.source.tree.TryTree;
import com.sun.source.tree.UnionTypeTree;
import com.sun.source.tree.VariableTree;
import com.sun.source.tree.WhileLoopTree;
import com.sun.source.tree.YieldTree;
import com.sun.source.util.TreePath;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import javax.lang.model.element.Element;
import javax.lang.model.element.Name;
import javax.lang.model.element.VariableElement;
import javax.lang.model.type.ArrayType;
import javax.lang.model.type.TypeMirror;

/** Exports statements. Every jump becomes a break to a numbered label. */
final class StatementWriter {
    private static final Set<Tree.Kind> LOOPS =
            EnumSet.of(Tree.Kind.WHILE_LOOP, Tree.Kind.DO_WHILE_LOOP, Tree.Kind.FOR_LOOP, Tree.Kind.ENHANCED_FOR_LOOP);

    private final BodyContext context;

    StatementWriter(BodyContext context) {
        this.context = context;
    }

    /** The code of a method, an initialiser block or a field's initialiser. */
    JsonObject member(TreePath path) {
        if (path.getLeaf() instanceof MethodTree method) {
            if (method.getBody() == null) {
                throw new BodyContext.NotExportable();
            }
            return write(path, method.getBody());
        } else if (path.getLeaf() instanceof VariableTree declaration) {
            VariableElement field = (VariableElement) context.element(path);
            JsonObject target = context.members.field(field, context.name(field.asType()), null);
            return Ir.store(target, expression(path, declaration.getInitializer()));
        }
        return write(path.getParentPath(), path.getLeaf());
    }

    JsonObject write(TreePath parent, Tree tree) {
        return tree == null ? Ir.block() : context.nested(() -> statement(new TreePath(parent, tree)));
    }

    JsonObject write(TreePath parent, List<? extends Tree> trees) {
        return Ir.block(trees.stream().map(tree -> write(parent, tree)).toList());
    }

    private JsonObject expression(TreePath parent, Tree tree) {
        return context.expressions.write(parent, tree);
    }

    private JsonObject statement(TreePath path) {
        Tree tree = path.getLeaf();
        if (tree instanceof BlockTree block) {
            return write(path, block.getStatements());
        } else if (tree instanceof ExpressionStatementTree statement) {
            return Ir.evaluate(expression(path, statement.getExpression()));
        } else if (tree instanceof ExpressionTree) {
            return Ir.evaluate(expression(path.getParentPath(), tree));
        } else if (tree instanceof VariableTree variable) {
            return variable.getInitializer() == null
                    ? Ir.block()
                    : Ir.store(context.local(context.element(path)), expression(path, variable.getInitializer()));
        } else if (tree instanceof IfTree choice) {
            return Json.variant("if",
                    "condition", expression(path, choice.getCondition()),
                    "then", write(path, choice.getThenStatement()),
                    "otherwise", write(path, choice.getElseStatement()));
        } else if (LOOPS.contains(tree.getKind())) {
            return loop(path);
        } else if (tree instanceof SwitchTree choice) {
            return context.switches.statement(path, choice);
        } else if (tree instanceof LabeledStatementTree labelled) {
            return Ir.labelled(context.label(tree, false), write(path, labelled.getStatement()));
        } else if (tree instanceof BreakTree jump) {
            return Ir.leave(context.label(target(path, jump.getLabel(), true), false));
        } else if (tree instanceof ContinueTree jump) {
            return Ir.leave(context.label(target(path, jump.getLabel(), false), true));
        } else if (tree instanceof YieldTree result) {
            return context.switches.result(path, expression(path, result.getValue()));
        } else if (tree instanceof ReturnTree exit) {
            return Json.object("return", exit.getExpression() == null ? null : expression(path, exit.getExpression()));
        } else if (tree instanceof ThrowTree exit) {
            return throwing(path, exit);
        } else if (tree instanceof TryTree attempt) {
            return attempt(path, attempt);
        } else if (tree instanceof SynchronizedTree locked) {
            // Other threads may run until the lock is held.
            JsonObject lock = Ir.unknown("void", "lock", List.of(expression(path, locked.getExpression())));
            return Ir.block(Ir.evaluate(lock), write(path, locked.getBlock()));
        } else if (tree instanceof AssertTree check) {
            JsonObject detail = Json.object("perhaps", write(path, check.getDetail()));
            return Json.object("perhaps", Ir.block(write(path, check.getCondition()), detail));
        } else if (tree instanceof EmptyStatementTree || tree instanceof ClassTree) {
            return Ir.block();
        }
        throw new BodyContext.NotExportable();
    }

    private static Tree target(TreePath jump, Name label, boolean isBreak) {
        for (Tree around : jump) {
            if (label == null && (LOOPS.contains(around.getKind()) || isBreak && around instanceof SwitchTree)) {
                return around;
            }
            if (around instanceof LabeledStatementTree labelled && labelled.getLabel().equals(label)) {
                Tree statement = labelled;
                while (statement instanceof LabeledStatementTree inner) {
                    statement = inner.getStatement();
                }
                return LOOPS.contains(statement.getKind()) ? statement : labelled;
            }
        }
        throw new BodyContext.NotExportable();
    }

    private JsonObject loop(TreePath path) {
        Tree tree = path.getLeaf();
        if (tree instanceof WhileLoopTree loop) {
            return loop(
                    path, Json.object("while", expression(path, loop.getCondition())), loop.getStatement(), List.of());
        } else if (tree instanceof DoWhileLoopTree loop) {
            return loop(path, Json.object("do_while", expression(path, loop.getCondition())), loop.getStatement(),
                    List.of());
        } else if (tree instanceof ForLoopTree loop) {
            JsonObject start = write(path, loop.getInitializer());
            JsonObject condition = loop.getCondition() == null ? Ir.bool(true) : expression(path, loop.getCondition());
            return Ir.block(start, loop(path, Json.object("while", condition), loop.getStatement(), loop.getUpdate()));
        }
        EnhancedForLoopTree loop = (EnhancedForLoopTree) tree;
        Element variable = context.element(new TreePath(path, loop.getVariable()));
        TypeMirror element = context.mirror(new TreePath(path, loop.getExpression())) instanceof ArrayType array
                ? array.getComponentType()
                : variable.asType();
        JsonObject kind = Json.variant("for_each",
                "variable", context.localId(variable),
                "element", context.name(element),
                "items", expression(path, loop.getExpression()));
        return loop(path, kind, loop.getStatement(), List.of());
    }

    private JsonObject loop(TreePath path, JsonObject kind, Tree body, List<? extends Tree> update) {
        JsonObject round = Ir.labelled(context.label(path.getLeaf(), true), write(path, body));
        return Json.variant("loop",
                "label", context.label(path.getLeaf(), false),
                "kind", kind,
                "body", Ir.block(round, write(path, update)));
    }

    private JsonObject throwing(TreePath path, ThrowTree tree) {
        JsonObject value = expression(path, tree.getExpression());
        TypeMirror thrown = context.mirror(new TreePath(path, tree.getExpression()));
        context.noteException(thrown);
        List<String> classes = tree.getExpression() instanceof NewClassTree ? context.superclasses(thrown) : List.of();
        return Json.variant(
                "throw", "site", context.shared.declarations().throwId(tree), "value", value, "classes", classes);
    }

    private JsonObject attempt(TreePath path, TryTree tree) {
        JsonObject resources = write(path, tree.getResources());
        JsonObject body = write(path, tree.getBlock());
        if (!tree.getResources().isEmpty()) {
            JsonObject close = Ir.evaluate(Ir.unknown("void", "close()", List.of()));
            body = Json.variant("try", "body", Ir.block(resources, body), "catches", List.of(), "finally", close);
        }
        return Json.variant("try",
                "body", body,
                "catches", tree.getCatches().stream().map(each -> handler(new TreePath(path, each), each)).toList(),
                "finally", tree.getFinallyBlock() == null ? null : write(path, tree.getFinallyBlock()));
    }

    private JsonObject handler(TreePath path, CatchTree tree) {
        TreePath parameter = new TreePath(path, tree.getParameter());
        List<TypeMirror> caught = tree.getParameter().getType() instanceof UnionTypeTree union
                ? union.getTypeAlternatives().stream()
                        .map(each -> context.mirror(new TreePath(parameter, each)))
                        .toList()
                : List.of(context.element(parameter).asType());
        return Json.object(
                "types", caught.stream().map(context::noteException).toList(),
                "catches_errors",
                caught.stream().anyMatch(type -> !context.superclasses(type).contains("java.lang.Exception")),
                "body", write(path, tree.getBlock()));
    }
}
