package throwline.snapshot.tool;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.objectweb.asm.Opcodes;

/** Decides which calls and methods of the client lie on its boundary with the library, and numbers those places. */
final class Api {
    /** {@code isLibrarys} is false where only the objects at run time can tell, as with a call of {@code Iterator.next}. */
    record Crossing(Member member, boolean isLibrarys) {}

    /** {@code file} is as bytecode names it: {@code com/acme/Parser.java}. */
    record Site(String method, String file, int line, boolean isLibrarys, boolean isCallback) {}

    /** The library can implement these with lambdas, which its class files do not list. */
    private static final Set<String> FUNCTIONAL = Set.of("java/lang/Runnable", "java/lang/Iterable", "java/util/Comparator", "java/util/concurrent/Callable");
    private static final Set<String> FINAL_IN_OBJECT = Set.of("getClass", "wait", "notify", "notifyAll");

    final List<Site> sites = new ArrayList<>();
    /** By site, the member as the client's bytecode names it, where that is surely the library's. */
    final Map<Integer, Member> used = new HashMap<>();

    private final Hierarchy hierarchy;
    private final Set<String> client;
    private final Set<String> library;
    private final Set<String> supertypes = new HashSet<>(FUNCTIONAL);

    Api(Hierarchy hierarchy, Set<String> client, Set<String> library) {
        this.hierarchy = hierarchy;
        this.client = client;
        this.library = library;
        library.forEach(name -> supertypes.addAll(hierarchy.lineage(name)));
    }

    boolean isClients(String owner) {
        return client.contains(owner);
    }

    boolean isLibrarys(String owner) {
        return library.contains(owner);
    }

    /** A library may move a method up, so it is named after the first of the library's classes that has it. */
    Optional<Crossing> call(Member called, boolean isVirtual) {
        String owner = called.owner();
        if (isVirtual && FINAL_IN_OBJECT.contains(called.name()) && hierarchy.declarations(called.in("java/lang/Object")).findAny().isPresent()) {
            return Optional.empty();
        } else if (library.contains(owner)) {
            return Optional.of(new Crossing(called, true));
        } else if (client.contains(owner)) {
            return hierarchy.declarations(called).findFirst()
                    .filter(declared -> library.contains(declared.owner()))
                    .flatMap(declared -> hierarchy.lineage(owner).stream()
                            .filter(level -> library.contains(level) && hierarchy.lineage(level).contains(declared.owner())).findFirst())
                    .map(level -> new Crossing(called.in(level), true));
        }
        boolean mayLeadThere = isVirtual && (supertypes.contains(owner) || owner.startsWith("java/util/function/"));
        return mayLeadThere ? Optional.of(new Crossing(called, false)) : Optional.empty();
    }

    /** The method outside the client that one of the client's overrides; the library's, if there are several. */
    Optional<Crossing> overridden(Member method) {
        if (method.is(Opcodes.ACC_STATIC | Opcodes.ACC_PRIVATE) || method.name().startsWith("<")) {
            return Optional.empty();
        }
        List<Member> outside = hierarchy.declarations(method)
                .filter(declared -> !client.contains(declared.owner()) && !declared.is(Opcodes.ACC_STATIC | Opcodes.ACC_PRIVATE))
                .toList();
        return outside.stream().filter(declared -> library.contains(declared.owner())).findFirst().or(() -> outside.stream().findFirst())
                .map(declared -> new Crossing(declared, library.contains(declared.owner())));
    }

    int add(Crossing crossing, String file, int line, boolean isCallback) {
        if (crossing.isLibrarys()) {
            used.put(sites.size(), crossing.member());
        }
        sites.add(new Site(crossing.member().title(), file, line, crossing.isLibrarys(), isCallback));
        return sites.size() - 1;
    }

    /** Takes back the sites of a class that could not be written. */
    void keepFirst(int count) {
        sites.subList(count, sites.size()).clear();
        used.keySet().removeIf(site -> site >= count);
    }
}
