package throwline.snapshot.tool;

import java.util.List;
import java.util.Optional;
import org.objectweb.asm.Opcodes;

/** Finds what the client uses and another version of the library no longer offers. */
final class Linking {
    private static final int VISIBLE = Opcodes.ACC_PUBLIC | Opcodes.ACC_PROTECTED;

    /** {@code now} has the declarations of that name in the other version. */
    record Break(int site, String was, List<String> now) {}

    private Linking() {}

    static Optional<Break> check(int site, Member used, Hierarchy current, Hierarchy other) {
        return current.declarations(used).findFirst()
                .filter(was -> !isClassAsVisible(used.owner(), current, other) || other.declarations(used).findFirst().filter(now -> serves(was, now)).isEmpty())
                .map(was -> new Break(site, was.declaration(), !isClassAsVisible(used.owner(), current, other) ? List.of()
                        : other.named(used.owner(), used.name())
                                .filter(now -> now.is(VISIBLE) && !now.is(Opcodes.ACC_SYNTHETIC))
                                .map(now -> (now.is(Opcodes.ACC_PROTECTED) ? "protected " : "") + now.declaration())
                                .distinct()
                                .toList()));
    }

    private static boolean isClassAsVisible(String name, Hierarchy current, Hierarchy other) {
        int was = current.find(name).map(node -> node.access).orElse(0);
        return other.find(name).filter(now -> (was & ~now.access & Opcodes.ACC_PUBLIC) == 0).isPresent();
    }

    private static boolean serves(Member was, Member now) {
        return was.is(Opcodes.ACC_STATIC) == now.is(Opcodes.ACC_STATIC) && visibility(now) >= visibility(was);
    }

    private static int visibility(Member member) {
        return member.is(Opcodes.ACC_PUBLIC) ? 3 : member.is(Opcodes.ACC_PROTECTED) ? 2 : member.is(Opcodes.ACC_PRIVATE) ? 0 : 1;
    }
}
