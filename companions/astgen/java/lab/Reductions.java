package throwline.astgen;

import com.sun.source.tree.BlockTree;
import com.sun.source.tree.CaseTree;
import com.sun.source.tree.CatchTree;
import com.sun.source.tree.ClassTree;
import com.sun.source.tree.CompilationUnitTree;
import com.sun.source.tree.ExpressionTree;
import com.sun.source.tree.IfTree;
import com.sun.source.tree.ImportTree;
import com.sun.source.tree.ModifiersTree;
import com.sun.source.tree.StatementTree;
import com.sun.source.tree.Tree;
import com.sun.source.tree.TryTree;
import com.sun.source.tree.VariableTree;
import com.sun.source.util.SourcePositions;
import com.sun.source.util.TreePath;
import com.sun.source.util.TreePathScanner;
import com.sun.source.util.Trees;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/** The ways to make one file of a program smaller in one step. Many will not compile. */
final class Reductions extends TreePathScanner<Void, Void> {
    /** The file's new text, which is null if the file goes. */
    record Reduction(String file, String text, int saved) {}

    private static final Set<Tree.Kind> OPERATIONS = Set.of(Tree.Kind.PARENTHESIZED, Tree.Kind.CONDITIONAL_EXPRESSION, Tree.Kind.TYPE_CAST,
            Tree.Kind.PLUS, Tree.Kind.MINUS, Tree.Kind.MULTIPLY, Tree.Kind.CONDITIONAL_AND, Tree.Kind.CONDITIONAL_OR, Tree.Kind.UNARY_MINUS);

    private final Set<Reduction> found = new LinkedHashSet<>();
    private final SourcePositions positions;
    private CompilationUnitTree unit;
    private String file;
    private String text;

    private Reductions(Compilation program) {
        positions = Trees.instance(program.task).getSourcePositions();
    }

    /** The largest first. */
    static List<Reduction> of(Compilation program) {
        Reductions scanner = new Reductions(program);
        for (CompilationUnitTree unit : program.units) {
            scanner.unit = unit;
            scanner.file = Compilation.path(unit.getSourceFile());
            scanner.text = program.files.get(scanner.file);
            if (program.units.size() > 1) {
                scanner.found.add(new Reduction(scanner.file, null, scanner.text.length()));
            }
            scanner.scan(new TreePath(unit), null);
        }
        List<Reduction> sorted = new ArrayList<>(scanner.found);
        sorted.sort(Comparator.comparing(Reduction::saved).reversed());
        return sorted;
    }

    @Override
    public Void scan(Tree tree, Void unused) {
        if (tree != null && start(tree) >= 0 && end(tree) > start(tree)) {
            offer(tree, getCurrentPath());
        }
        return super.scan(tree, unused);
    }

    private void offer(Tree tree, TreePath above) {
        Tree parent = above.getLeaf();
        boolean isListed = tree instanceof StatementTree && (parent instanceof BlockTree || parent instanceof CaseTree);
        if (parent instanceof ClassTree type && (tree == type.getExtendsClause() || type.getImplementsClause().equals(List.of(tree)))) {
            replace(text.lastIndexOf(tree == type.getExtendsClause() ? " extends" : " implements", start(tree)), end(tree), "");
        } else if (isListed || tree instanceof ImportTree || tree instanceof CatchTree || tree instanceof CaseTree
                || parent instanceof ClassTree type && type.getMembers().contains(tree)) {
            replace(start(tree), end(tree), "");
        } else if (tree instanceof ModifiersTree) {
            replace(start(tree), Math.min(text.length(), end(tree) + 1), "");
        } else if (parent instanceof VariableTree variable && tree == variable.getInitializer()) {
            replace(text.lastIndexOf(" =", start(tree)), end(tree), "");
        } else if (parent instanceof IfTree branch && tree == branch.getElseStatement()) {
            replace(end(branch.getThenStatement()), end(tree), "");
        } else if (parent instanceof TryTree attempt && tree == attempt.getFinallyBlock()) {
            replace(text.lastIndexOf(" finally", start(tree)), end(tree), "");
        }
        if (tree instanceof ExpressionTree && OPERATIONS.contains(parent.getKind())) {
            replace(start(parent), end(parent), text.substring(start(tree), end(tree)));
        } else if (tree instanceof BlockTree && text.charAt(start(tree)) == '{') {
            Tree around = parent instanceof CatchTree ? above.getParentPath().getLeaf() : parent;
            if (around instanceof StatementTree && !(around instanceof BlockTree || around instanceof ClassTree)) {
                replace(start(around), end(around), text.substring(start(tree) + 1, end(tree) - 1).strip());
            }
        }
    }

    private void replace(int start, int end, String with) {
        if (start >= 0 && end - start > with.length()) {
            String rest = (text.substring(0, start) + with + text.substring(end)).replaceAll("(?m)^[ \\t]+\\n", "");
            found.add(new Reduction(file, rest, text.length() - rest.length()));
        }
    }

    private int start(Tree tree) {
        return (int) positions.getStartPosition(unit, tree);
    }

    private int end(Tree tree) {
        return (int) positions.getEndPosition(unit, tree);
    }
}
