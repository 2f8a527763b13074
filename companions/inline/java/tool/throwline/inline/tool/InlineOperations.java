package throwline.inline.tool;

import throwline.index.Indexer;
import throwline.tool.Operations;

/** What {@code src/jvm/statements.rs} asks of the tool JVM. */
public final class InlineOperations implements Operations.Extension {
    @Override
    public void addTo(Operations operations) {
        operations.add("find_targets", Indexer.Request.class, Statements::findTargets);
        operations.add("copy_tests", Statements.CopyRequest.class, Statements::copyTests);
        operations.add("compile_copies", CopyCompiler.Request.class, new CopyCompiler()::compile);
        operations.add("cover", Covering.Request.class, Covering::cover);
    }
}
