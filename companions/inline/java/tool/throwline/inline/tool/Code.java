package throwline.inline.tool;

import com.sun.source.tree.IfTree;
import com.sun.source.tree.StatementTree;
import com.sun.source.tree.Tree;
import com.sun.source.tree.VariableTree;
import com.sun.source.util.TreeScanner;
import java.util.ArrayList;
import java.util.List;

/**
 * What an inline test runs: a statement, or the condition of an {@code if}.
 *
 * @param trees several for {@code int a = 1, b = 2;}
 */
record Code(Unit unit, StatementTree statement, List<Tree> trees, boolean isCondition) {
    static Code of(Unit unit, StatementTree statement, boolean isCondition) {
        if (isCondition) {
            return new Code(unit, statement, List.of(((IfTree) statement).getCondition()), true);
        } else if (!(statement instanceof VariableTree)) {
            return new Code(unit, statement, List.of(statement), false);
        }
        List<Tree> declarators = new ArrayList<>(unit.statements);
        declarators.removeIf(other -> !(other instanceof VariableTree) || unit.file.start(other) != unit.file.start(statement));
        return new Code(unit, statement, declarators, false);
    }

    int start() {
        return unit.file.start(trees.get(0));
    }

    int end() {
        return unit.file.end(last());
    }

    Tree last() {
        return trees.get(trees.size() - 1);
    }

    /** Its trees and all below them. */
    List<Tree> descendants() {
        List<Tree> all = new ArrayList<>();
        new TreeScanner<Void, Void>() {
            @Override
            public Void scan(Tree tree, Void unused) {
                if (tree != null) {
                    all.add(tree);
                }
                return super.scan(tree, unused);
            }
        }.scan(trees, null);
        return all;
    }
}
