package throwline.runner.mocks;

import java.lang.reflect.Method;
import java.util.List;

/** The user that Spring Security keeps for the current thread, by reflection. {@code search/src/mocks/user.rs} is the other end. */
final class SignedInUser {
    private static final String SECURITY = "org.springframework.security.";
    private static final String HOLDER = SECURITY + "core.context.SecurityContextHolder";

    private final ClassLoader loader;
    /** Null in a project without Spring Security. */
    private Method clearContext;

    SignedInUser(ClassLoader loader) {
        this.loader = loader;
        try {
            clearContext = loader.loadClass(HOLDER).getMethod("clearContext");
        } catch (ReflectiveOperationException | LinkageError absent) {
            clearContext = null;
        }
    }

    void signIn(Object principal, String role) throws ReflectiveOperationException {
        set(loader.loadClass(SECURITY + "authentication.TestingAuthenticationToken")
                .getConstructor(Object.class, Object.class, String[].class)
                .newInstance(principal, null, new String[] {role}));
    }

    void stayAnonymous() throws ReflectiveOperationException {
        Object roles = loader.loadClass(SECURITY + "core.authority.AuthorityUtils")
                .getMethod("createAuthorityList", String[].class)
                .invoke(null, (Object) new String[] {"ROLE_ANONYMOUS"});
        set(loader.loadClass(SECURITY + "authentication.AnonymousAuthenticationToken")
                .getConstructor(String.class, Object.class, java.util.Collection.class)
                .newInstance("key", "anonymousUser", (List<?>) roles));
    }

    /** Empties the holder, and gives the context that it had; null in a project without Spring Security. */
    Object takeContext() throws ReflectiveOperationException {
        Object context = clearContext == null ? null : loader.loadClass(HOLDER).getMethod("getContext").invoke(null);
        signOut();
        return context;
    }

    /** {@code context} is what {@link #takeContext} gave. */
    void restore(Object context) throws ReflectiveOperationException {
        if (context != null) {
            loader.loadClass(HOLDER).getMethod("setContext", loader.loadClass(SECURITY + "core.context.SecurityContext")).invoke(null, context);
        }
    }

    /** Whether the holder has a user, or a context that is not its own. */
    boolean isSet() throws ReflectiveOperationException {
        if (clearContext == null) {
            return false;
        }
        Object context = loader.loadClass(HOLDER).getMethod("getContext").invoke(null);
        Object empty = loader.loadClass(HOLDER).getMethod("createEmptyContext").invoke(null);
        return !empty.equals(context);
    }

    /** The project's own code may have signed a user in too, and the next program must not find one. */
    void signOut() {
        try {
            if (clearContext != null) {
                clearContext.invoke(null);
            }
        } catch (ReflectiveOperationException | LinkageError unusable) {
            clearContext = null;
        }
    }

    void set(Object authentication) throws ReflectiveOperationException {
        Object context = loader.loadClass(HOLDER).getMethod("getContext").invoke(null);
        loader.loadClass(SECURITY + "core.context.SecurityContext")
                .getMethod("setAuthentication", loader.loadClass(SECURITY + "core.Authentication"))
                .invoke(context, authentication);
    }
}
