package throwline.inline.tool;

import com.sun.source.tree.ExpressionTree;
import com.sun.source.tree.LiteralTree;
import com.sun.source.tree.StatementTree;
import com.sun.source.tree.Tree;
import com.sun.source.util.JavacTask;
import com.sun.source.util.TreePath;
import com.sun.source.util.TreePathScanner;
import com.sun.source.util.Trees;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import javax.lang.model.element.Element;
import javax.lang.model.element.VariableElement;
import javax.lang.model.type.TypeMirror;
import throwline.index.SourceFile;

/** An attributed source file, in which any tree knows its parent, its element and its type. */
final class Unit {
    final SourceFile file;
    final JavacTask task;
    /** In source order. */
    final List<StatementTree> statements = new ArrayList<>();

    private final Trees trees;
    private final Map<Tree, TreePath> paths = new IdentityHashMap<>();
    private final Map<Span, ExpressionTree> expressions = new HashMap<>();
    private final int[] bytesBefore;

    /** In bytes of UTF-8, as throwline counts. */
    record Span(int start, int end) {}

    Unit(SourceFile file, JavacTask task) {
        this.file = file;
        this.task = task;
        trees = Trees.instance(task);
        bytesBefore = byteOffsets(file.text());
        new TreePathScanner<Void, Void>() {
            @Override
            public Void scan(Tree tree, Void unused) {
                if (tree != null) {
                    paths.put(tree, new TreePath(getCurrentPath(), tree));
                    // What javac or Lombok made up has no text.
                    if (tree instanceof StatementTree statement && file.end(tree) > file.start(tree)) {
                        statements.add(statement);
                    } else if (tree instanceof ExpressionTree expression) {
                        expressions.putIfAbsent(span(tree), expression);
                    }
                }
                return super.scan(tree, unused);
            }
        }.scan(new TreePath(file.unit()), null);
    }

    /** For each char of a text, and for its end. */
    static int[] byteOffsets(String text) {
        int[] offsets = new int[text.length() + 1];
        for (int i = 0; i < text.length(); i++) {
            char c = text.charAt(i);
            offsets[i + 1] = offsets[i] + (c < 0x80 ? 1 : c < 0x800 || Character.isSurrogate(c) ? 2 : 3);
        }
        return offsets;
    }

    Span span(Tree tree) {
        return span(file.start(tree), file.end(tree));
    }

    Span span(int start, int end) {
        return new Span(bytesBefore[Math.min(start, end)], bytesBefore[end]);
    }

    ExpressionTree expressionAt(Span span) {
        return expressions.get(span);
    }

    String text(Tree tree) {
        return file.text().substring(file.start(tree), file.end(tree));
    }

    /** Null at the top. */
    Tree parent(Tree tree) {
        return paths.containsKey(tree) ? paths.get(tree).getParentPath().getLeaf() : null;
    }

    Element element(Tree tree) {
        return trees.getElement(paths.get(tree));
    }

    /** The value of a literal, or of a name that stands for a constant; else null. */
    Object constant(Tree tree) {
        if (tree instanceof LiteralTree literal) {
            return literal.getValue();
        }
        return tree instanceof ExpressionTree && element(tree) instanceof VariableElement variable ? variable.getConstantValue() : null;
    }

    TypeMirror type(Tree tree) {
        return trees.getTypeMirror(paths.get(tree));
    }
}
