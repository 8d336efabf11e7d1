package dev.executors.boot;

import java.util.function.Predicate;
import org.springframework.aot.hint.RuntimeHints;
import org.springframework.aot.hint.predicate.RuntimeHintsPredicates;
import org.springframework.security.config.annotation.web.configurers.CsrfConfigurer;

/** Calls that only Boot 4's libraries have. The module starter-on-boot3 puts its own class in this one's place. */
public final class BootLine {

    private BootLine() {}

    public static Predicate<RuntimeHints> allowsCalling(Class<?> type, String method) {
        return RuntimeHintsPredicates.reflection().onMethodInvocation(type, method);
    }

    public static void singlePageApplication(CsrfConfigurer<?> csrf) {
        csrf.spa();
    }
}
