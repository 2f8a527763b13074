package throwline.astgen;

import com.google.gson.JsonObject;
import com.google.gson.annotations.SerializedName;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.openrewrite.ExecutionContext;
import org.openrewrite.InMemoryExecutionContext;
import org.openrewrite.Parser;
import org.openrewrite.Recipe;
import org.openrewrite.Result;
import org.openrewrite.SourceFile;
import org.openrewrite.internal.InMemoryLargeSourceSet;
import org.openrewrite.java.ChangeFieldName;
import org.openrewrite.java.ChangeMethodName;
import org.openrewrite.java.ChangeType;
import org.openrewrite.java.JavaIsoVisitor;
import org.openrewrite.java.JavaParser;
import org.openrewrite.java.MethodMatcher;
import org.openrewrite.java.internal.JavaTypeCache;
import org.openrewrite.java.tree.J;
import org.openrewrite.java.tree.JavaType;
import org.openrewrite.tree.ParseError;

/** OpenRewrite's renames. They have no preconditions, so nothing is ever refused. */
public final class RewriteMain {
    private record Request(Map<String, String> files, String kind, @SerializedName("class") String owner, String member, String name) {}

    /** The JDK's types take longer to map than any program. A cache that had a program's types would spoil the next. */
    private static final JavaTypeCache JDK_TYPES = new JavaTypeCache();
    private static final String WARM_UP = "package throwline; import java.util.*; import java.util.function.*;"
            + "record WarmUp(String a, List<Integer> b, IntSupplier c, IntUnaryOperator d, Function<Long, Error> e, Runnable f) {"
            + " void g() { System.out.println(Arrays.toString(new int[0])); } }";

    private RewriteMain() {}

    public static void main(String[] arguments) throws IOException {
        parse(Map.of("throwline/WarmUp.java", WARM_UP), JDK_TYPES);
        Wire.serve(arguments, RewriteMain::answer);
    }

    private static Object answer(JsonObject json) {
        Request request = Wire.GSON.fromJson(json, Request.class);
        List<SourceFile> sources = parse(request.files(), JDK_TYPES.clone());
        J.ClassDeclaration owner = find(sources, request.owner());
        String type = owner.getType().getFullyQualifiedName();
        Recipe recipe = switch (request.kind()) {
            case "rename-class" -> new ChangeType(type, type.substring(0, type.length() - request.owner().length()) + request.name(), false);
            case "rename-method" -> new ChangeMethodName(pattern(owner, request.member()), request.name(), true, false);
            case "rename-field" -> new FieldRecipe(type, request.member(), request.name());
            default -> throw new IllegalArgumentException("unknown refactoring " + request.kind());
        };
        Map<String, String> files = new TreeMap<>(request.files());
        for (Result result : recipe.run(new InMemoryLargeSourceSet(sources), context()).getChangeset().getAllResults()) {
            files.remove(path(result.getBefore()));
            files.put(path(result.getAfter()), result.getAfter().printAll());
        }
        return Map.of("changed", files);
    }

    @SuppressWarnings("deprecation")
    private static List<SourceFile> parse(Map<String, String> files, JavaTypeCache types) {
        List<Parser.Input> inputs = new ArrayList<>();
        files.forEach((path, text) -> inputs.add(Parser.Input.fromString(Path.of(path), text)));
        List<SourceFile> sources = JavaParser.fromJavaVersion().typeCache(types).build().parseInputs(inputs, null, context()).toList();
        for (SourceFile source : sources) {
            if (source instanceof ParseError error) {
                throw error.toException();
            }
        }
        return sources;
    }

    private static ExecutionContext context() {
        return new InMemoryExecutionContext(failure -> {
            throw new IllegalStateException(failure);
        });
    }

    private static J.ClassDeclaration find(List<SourceFile> sources, String name) {
        List<J.ClassDeclaration> found = new ArrayList<>();
        JavaIsoVisitor<Integer> visitor = new JavaIsoVisitor<>() {
            @Override
            public J.ClassDeclaration visitClassDeclaration(J.ClassDeclaration type, Integer unused) {
                if (type.getSimpleName().equals(name)) {
                    found.add(type);
                }
                return super.visitClassDeclaration(type, unused);
            }
        };
        sources.forEach(source -> visitor.visit(source, 0));
        return found.get(0);
    }

    /** A pattern that names a type variable matches nothing. */
    private static String pattern(J.ClassDeclaration owner, String name) {
        List<J.MethodDeclaration> named = owner.getBody().getStatements().stream().filter(J.MethodDeclaration.class::isInstance)
                .map(J.MethodDeclaration.class::cast).filter(method -> method.getSimpleName().equals(name)).toList();
        J.MethodDeclaration first = named.get(0);
        boolean isGeneric = first.getMethodType().getParameterTypes().stream().anyMatch(JavaType.GenericTypeVariable.class::isInstance);
        return isGeneric && named.size() == 1 ? owner.getType().getFullyQualifiedName() + " " + name + "(..)" : MethodMatcher.methodPattern(first);
    }

    private static String path(SourceFile source) {
        return source.getSourcePath().toString().replace('\\', '/');
    }

    /** OpenRewrite has only a visitor for this. */
    private static final class FieldRecipe extends Recipe {
        private final String type;
        private final String field;
        private final String name;

        FieldRecipe(String type, String field, String name) {
            this.type = type;
            this.field = field;
            this.name = name;
        }

        @Override
        public String getDisplayName() {
            return "Rename a field";
        }

        @Override
        public String getDescription() {
            return "Runs `ChangeFieldName`.";
        }

        @Override
        public ChangeFieldName<ExecutionContext> getVisitor() {
            return new ChangeFieldName<>(type, field, name);
        }
    }
}
