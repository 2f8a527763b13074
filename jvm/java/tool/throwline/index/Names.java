package throwline.index;

import java.util.Locale;
import java.util.Set;
import java.util.stream.Collectors;
import javax.lang.model.element.Element;
import javax.lang.model.element.ElementKind;
import javax.lang.model.element.Modifier;
import javax.lang.model.element.PackageElement;
import javax.lang.model.element.TypeElement;
import javax.lang.model.type.ArrayType;
import javax.lang.model.type.DeclaredType;
import javax.lang.model.type.TypeKind;
import javax.lang.model.type.TypeMirror;
import javax.lang.model.type.WildcardType;
import javax.lang.model.util.Elements;
import javax.lang.model.util.Types;

/** The names and access of types, as the index spells them. */
final class Names {
    /** Ordered from the most to the least restricted. */
    enum Access {
        PRIVATE,
        PACKAGE,
        PROTECTED,
        PUBLIC;

        static Access of(Element element) {
            Set<Modifier> modifiers = element.getModifiers();
            if (modifiers.contains(Modifier.PUBLIC)) {
                return PUBLIC;
            } else if (modifiers.contains(Modifier.PROTECTED)) {
                return PROTECTED;
            }
            return modifiers.contains(Modifier.PRIVATE) ? PRIVATE : PACKAGE;
        }
    }

    private final Elements elements;
    private final Types types;

    Names(Elements elements, Types types) {
        this.elements = elements;
        this.types = types;
    }

    static String lowerCase(Enum<?> constant) {
        return constant.name().toLowerCase(Locale.ROOT);
    }

    /** The erased canonical name, without type annotations. */
    String of(TypeMirror type) {
        if (type == null) {
            return "java.lang.Object";
        } else if (type.getKind().isPrimitive() || type.getKind() == TypeKind.VOID) {
            return lowerCase(type.getKind());
        } else if (type.getKind() == TypeKind.ARRAY) {
            return of(((ArrayType) type).getComponentType()) + "[]";
        }
        TypeElement element = classOf(type);
        return element == null ? "java.lang.Object" : of(element);
    }

    /** As {@link #of}, with type arguments. One that only the method can name becomes a wildcard. */
    String declared(TypeMirror type) {
        if (type.getKind() != TypeKind.DECLARED || ((DeclaredType) type).getTypeArguments().isEmpty()) {
            return of(type);
        }
        return ((DeclaredType) type).getTypeArguments().stream()
                .map(this::argument)
                .collect(Collectors.joining(", ", of(type) + "<", ">"));
    }

    private String argument(TypeMirror type) {
        if (type.getKind() == TypeKind.WILDCARD) {
            WildcardType wildcard = (WildcardType) type;
            TypeMirror upper = wildcard.getExtendsBound();
            TypeMirror bound = upper == null ? wildcard.getSuperBound() : upper;
            boolean isOpen = bound == null || bound.getKind() == TypeKind.TYPEVAR;
            return isOpen ? "?" : (upper == null ? "? super " : "? extends ") + declared(bound);
        }
        return type.getKind() == TypeKind.TYPEVAR ? "?" : declared(type);
    }

    String of(TypeElement type) {
        return isLocal(type) ? binary(type) : type.getQualifiedName().toString();
    }

    String binary(TypeElement type) {
        return elements.getBinaryName(type).toString();
    }

    PackageElement packageOf(Element element) {
        return elements.getPackageOf(element);
    }

    /** The class of a type's erasure, or null if it has none. */
    TypeElement classOf(TypeMirror type) {
        if (type == null) {
            return null;
        }
        TypeMirror erased = switch (type.getKind()) {
            case DECLARED, ERROR -> type;
            case TYPEVAR, UNION, INTERSECTION, WILDCARD -> types.erasure(type);
            default -> null;
        };
        return erased instanceof DeclaredType declared && declared.asElement() instanceof TypeElement found
                ? found
                : null;
    }

    /** Whether the type, or one around it, is local or anonymous. */
    static boolean isLocal(TypeElement type) {
        return switch (type.getNestingKind()) {
            case TOP_LEVEL -> false;
            case MEMBER -> type.getEnclosingElement() instanceof TypeElement outer && isLocal(outer);
            default -> true;
        };
    }

    /** The narrowest access of a type and those around it. */
    static Access effectiveAccess(TypeElement type) {
        if (isLocal(type)) {
            return Access.PRIVATE;
        }
        Access own = Access.of(type);
        Access around = type.getEnclosingElement() instanceof TypeElement outer ? effectiveAccess(outer) : own;
        return own.compareTo(around) < 0 ? own : around;
    }

    boolean canBeNamedFrom(TypeElement type, PackageElement from) {
        Access access = effectiveAccess(type);
        return access == Access.PUBLIC || access != Access.PRIVATE && packageOf(type).equals(from);
    }

    static String kind(TypeElement type) {
        if (type.getKind().isInterface()) {
            return "interface";
        } else if (type.getKind() == ElementKind.ENUM && !type.getSimpleName().isEmpty()) {
            return "enum";
        } else if (type.getKind() == ElementKind.RECORD) {
            return "record";
        }
        return type.getModifiers().contains(Modifier.ABSTRACT) ? "abstract_class" : "class";
    }
}
