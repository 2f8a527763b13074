package throwline.index;

import com.sun.source.tree.CompilationUnitTree;
import com.sun.source.tree.MethodInvocationTree;
import com.sun.source.tree.MethodTree;
import com.sun.source.tree.ThrowTree;
import com.sun.source.tree.Tree;
import com.sun.source.util.SourcePositions;
import com.sun.source.util.TreeScanner;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.Set;

/** A parsed file: its text, its positions, and which of its trees a person wrote. */
public final class SourceFile {
    private final Path path;
    private final CompilationUnitTree unit;
    private final SourcePositions positions;
    private final String text;
    private final Set<Tree> written = Collections.newSetFromMap(new IdentityHashMap<>());

    /** Must be made right after parsing, before javac or Lombok add trees of their own. */
    SourceFile(Path path, CompilationUnitTree unit, SourcePositions positions) throws IOException {
        this.path = path;
        this.unit = unit;
        this.positions = positions;
        this.text = unit.getSourceFile().getCharContent(true).toString();
        new TreeScanner<Void, Void>() {
            @Override
            public Void scan(Tree tree, Void unused) {
                if (canBeGenerated(tree)) {
                    written.add(tree);
                }
                return super.scan(tree, unused);
            }
        }.scan(unit, null);
    }

    public Path path() {
        return path;
    }

    public CompilationUnitTree unit() {
        return unit;
    }

    public String text() {
        return text;
    }

    boolean isGenerated(Tree tree) {
        return canBeGenerated(tree) && !written.contains(tree);
    }

    private static boolean canBeGenerated(Tree tree) {
        return tree instanceof ThrowTree || tree instanceof MethodTree || tree instanceof MethodInvocationTree;
    }

    public int start(Tree tree) {
        return (int) Math.max(0, positions.getStartPosition(unit, tree));
    }

    /** Generated trees have no end; they count as empty. */
    public int end(Tree tree) {
        return (int) Math.min(text.length(), Math.max(start(tree), positions.getEndPosition(unit, tree)));
    }

    public int startLine(Tree tree) {
        return lineAt(start(tree));
    }

    public int endLine(Tree tree) {
        return lineAt(Math.max(start(tree), end(tree) - 1));
    }

    private int lineAt(int position) {
        return (int) unit.getLineMap().getLineNumber(position);
    }

    /** A declaration's text, with its indentation if it starts its line. */
    String declaration(Tree tree) {
        int start = start(tree);
        int indented = start;
        while (indented > 0 && (text.charAt(indented - 1) == ' ' || text.charAt(indented - 1) == '\t')) {
            indented--;
        }
        boolean startsLine = indented == 0 || text.charAt(indented - 1) == '\n' || text.charAt(indented - 1) == '\r';
        return text.substring(startsLine ? indented : start, end(tree)).replace("\r\n", "\n").replace('\r', '\n');
    }
}
