package throwline.index;

import com.google.gson.JsonArray;
import com.sun.source.tree.ClassTree;
import com.sun.source.tree.ConditionalExpressionTree;
import com.sun.source.tree.LambdaExpressionTree;
import com.sun.source.tree.MemberReferenceTree;
import com.sun.source.tree.MethodInvocationTree;
import com.sun.source.tree.NewClassTree;
import com.sun.source.tree.StatementTree;
import com.sun.source.tree.Tree;
import com.sun.source.tree.VariableTree;
import com.sun.source.util.TreePath;
import com.sun.source.util.TreePathScanner;
import com.sun.source.util.Trees;
import java.util.IdentityHashMap;
import java.util.Map;

/**
 * The calls of one method, each with the line that a stack frame shows while it runs.
 *
 * <p>javac gives a method call the line of its opening parenthesis. It gives {@code new} no line of
 * its own, so a frame shows the line of whatever was last given one: an argument or the statement.
 */
final class CallScanner extends TreePathScanner<Void, Void> {
    private final Trees trees;
    private final Declarations declarations;
    private final SourceFile file;
    private final JsonArray calls = new JsonArray();
    private final Map<Tree, Integer> lines = new IdentityHashMap<>();
    private int line;

    CallScanner(Trees trees, Declarations declarations, Declarations.Method method) {
        this.trees = trees;
        this.declarations = declarations;
        this.file = method.file();
        TreePath path = method.path();
        line = path.getLeaf() instanceof VariableTree field && field.getType() != null
                ? Math.max(file.startLine(field), file.endLine(field.getType()))
                : file.startLine(path.getLeaf());
        scan(path, null);
    }

    JsonArray calls() {
        return calls;
    }

    int lineOf(Tree call) {
        return lines.getOrDefault(call, file.startLine(call));
    }

    @Override
    public Void scan(Tree tree, Void unused) {
        Tree parent = getCurrentPath().getLeaf();
        boolean startsLine = tree instanceof StatementTree
                || parent instanceof ConditionalExpressionTree
                || parent instanceof LambdaExpressionTree;
        if (tree != null && startsLine) {
            line = file.startLine(tree);
        }
        return super.scan(tree, unused);
    }

    @Override
    public Void visitClass(ClassTree tree, Void unused) {
        return null;
    }

    @Override
    public Void visitLambdaExpression(LambdaExpressionTree tree, Void unused) {
        int outside = line;
        super.visitLambdaExpression(tree, unused);
        line = outside;
        return null;
    }

    @Override
    public Void visitMethodInvocation(MethodInvocationTree tree, Void unused) {
        super.visitMethodInvocation(tree, unused);
        line = file.endLine(tree.getMethodSelect());
        return record(tree);
    }

    @Override
    public Void visitNewClass(NewClassTree tree, Void unused) {
        scan(tree.getEnclosingExpression(), unused);
        scan(tree.getArguments(), unused);
        return record(tree);
    }

    @Override
    public Void visitMemberReference(MemberReferenceTree tree, Void unused) {
        super.visitMemberReference(tree, unused);
        int outside = line;
        line = file.endLine(tree);
        record(tree);
        line = outside;
        return null;
    }

    private Void record(Tree call) {
        lines.put(call, line);
        Integer callee = declarations.methodId(trees.getElement(getCurrentPath()));
        if (callee != null) {
            calls.add(Json.object("callee", callee, "line", line));
        }
        return null;
    }
}
