package throwline.index;

import com.google.gson.JsonObject;
import com.sun.source.tree.Tree;
import com.sun.source.util.TreePath;
import com.sun.source.util.Trees;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import javax.lang.model.element.Element;
import javax.lang.model.element.ElementKind;
import javax.lang.model.element.TypeElement;
import javax.lang.model.type.TypeKind;
import javax.lang.model.type.TypeMirror;
import javax.lang.model.util.Types;

/** What the writers of one method's body share: its locals and labels, and javac's answers. */
final class BodyContext {
    /** The reader recurses once per level, so deeper code is not exported. */
    private static final int MAX_DEPTH = 100;

    /**
     * The services of one compilation. {@code enums} collects the constants of each enum in use, and {@code exceptions}
     * the superclasses of each exception.
     */
    record Shared(
            Trees trees,
            Types types,
            Names names,
            Declarations declarations,
            Map<String, List<String>> enums,
            Map<String, List<String>> exceptions) {}

    /** The body does not compile, or is too deep. */
    static final class NotExportable extends RuntimeException {
        private static final long serialVersionUID = 1;
    }

    final Shared shared;
    final Declarations.Method method;
    final CallScanner calls;
    final StatementWriter statements = new StatementWriter(this);
    final ExpressionWriter expressions = new ExpressionWriter(this);
    final MemberWriter members = new MemberWriter(this);
    final SwitchWriter switches = new SwitchWriter(this);

    private final List<JsonObject> locals = new ArrayList<>();
    private final Map<Object, Integer> localIds = new HashMap<>();
    private final Map<Tree, Integer> labels = new IdentityHashMap<>();
    private int depth;

    private BodyContext(Shared shared, Declarations.Method method, CallScanner calls) {
        this.shared = shared;
        this.method = method;
        this.calls = calls;
    }

    /** The method's body, or null if it has none that can be exported. */
    static JsonObject export(Shared shared, Declarations.Method method, CallScanner calls) {
        BodyContext context = new BodyContext(shared, method, calls);
        try {
            if (method.element() != null) {
                method.element().getParameters().forEach(context::localId);
            }
            JsonObject code = context.statements.member(method.path());
            return Json.object("locals", context.locals, "code", code);
        } catch (NotExportable skipped) {
            return null;
        }
    }

    JsonObject nested(Supplier<JsonObject> writer) {
        if (++depth > MAX_DEPTH) {
            throw new NotExportable();
        }
        JsonObject written = writer.get();
        depth--;
        return written;
    }

    Element element(TreePath path) {
        Element element = shared.trees().getElement(path);
        if (element == null || element.asType().getKind() == TypeKind.ERROR) {
            throw new NotExportable();
        }
        return element;
    }

    TypeMirror mirror(TreePath path) {
        TypeMirror type = shared.trees().getTypeMirror(path);
        if (type == null || type.getKind() == TypeKind.ERROR) {
            throw new NotExportable();
        }
        return type;
    }

    String name(TypeMirror type) {
        return shared.names().of(type);
    }

    String typeOf(TreePath path) {
        return name(mirror(path));
    }

    boolean isSubtype(TypeMirror type, TypeMirror parent) {
        return shared.types().isSubtype(shared.types().erasure(type), shared.types().erasure(parent));
    }

    int localId(Element variable) {
        return localId(variable, variable.getSimpleName().toString(), name(variable.asType()));
    }

    JsonObject local(Element variable) {
        return Ir.expression(name(variable.asType()), "local", localId(variable));
    }

    /** A local that is not in the source. The same {@code key} gives the same local. */
    JsonObject local(Object key, String name, String type) {
        return Ir.expression(type, "local", localId(key, name, type));
    }

    private int localId(Object key, String name, String type) {
        return localIds.computeIfAbsent(key, unused -> {
            locals.add(Json.object("name", name, "type", type));
            return locals.size() - 1;
        });
    }

    /** The label that leaves {@code tree}. For a loop's body, that is a {@code continue}. */
    int label(Tree tree, boolean isContinue) {
        return 2 * labels.computeIfAbsent(tree, unused -> labels.size()) + (isContinue ? 1 : 0);
    }

    void noteEnum(TypeElement type) {
        shared.enums().computeIfAbsent(shared.names().of(type), unused -> type.getEnclosedElements().stream()
                .filter(member -> member.getKind() == ElementKind.ENUM_CONSTANT)
                .map(member -> member.getSimpleName().toString())
                .toList());
    }

    /** The class of a type, and then its superclasses. */
    List<String> superclasses(TypeMirror start) {
        Names names = shared.names();
        List<String> classes = new ArrayList<>();
        for (TypeElement type = names.classOf(start); type != null; type = names.classOf(type.getSuperclass())) {
            classes.add(names.of(type));
        }
        return classes;
    }

    /** Records the superclasses of an exception, and gives its name. */
    String noteException(TypeMirror type) {
        String name = name(type);
        shared.exceptions().computeIfAbsent(name, unused -> superclasses(type));
        return name;
    }

    /** A tree's source on one line, for a reader; {@code fallback} if that is long. */
    String text(Tree tree, String fallback) {
        String text = method.file().declaration(tree).strip();
        return text.isEmpty() || text.length() > 60 || text.contains("\n") ? fallback : text;
    }
}
