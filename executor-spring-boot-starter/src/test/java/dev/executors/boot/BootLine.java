package dev.executors.boot;

import java.util.function.Predicate;
import org.springframework.aot.hint.RuntimeHints;
import org.springframework.aot.hint.predicate.RuntimeHintsPredicates;
import org.springframework.security.config.annotation.web.configurers.CsrfConfigurer;

/** What differs between the libraries of Boot's lines. The module starter-on-boot3 puts its own class in this one's place. */
public final class BootLine {
    /** A pattern for Spring Cloud's answer to a refresh when the Config Server fails. */
    public static final String FAILED_REFRESH = "\\[]";

    private BootLine() {}

    public static Predicate<RuntimeHints> allowsCalling(Class<?> type, String method) {
        return RuntimeHintsPredicates.reflection().onMethodInvocation(type, method);
    }

    public static void singlePageApplication(CsrfConfigurer<?> csrf) {
        csrf.spa();
    }
}
