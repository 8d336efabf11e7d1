package dev.executors.boot;

import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.springframework.aot.hint.RuntimeHints;
import org.springframework.aot.hint.predicate.RuntimeHintsPredicates;
import org.springframework.security.config.annotation.web.configurers.CsrfConfigurer;
import org.springframework.security.web.csrf.CookieCsrfTokenRepository;
import org.springframework.security.web.csrf.CsrfToken;
import org.springframework.security.web.csrf.CsrfTokenRequestHandler;
import org.springframework.security.web.csrf.XorCsrfTokenRequestAttributeHandler;

/** Takes the place of the class of this name in the starter's tests. */
public final class BootLine {
    /** A pattern for Spring Cloud's answer to a refresh when the Config Server fails. */
    public static final String FAILED_REFRESH = ".*\"status\":500,.*";

    private BootLine() {}

    public static Predicate<RuntimeHints> allowsCalling(Class<?> type, String method) {
        return RuntimeHintsPredicates.reflection().onMethod(type, method).invoke();
    }

    /** Pages get a masked token, but a header must carry the cookie's plain one. */
    public static void singlePageApplication(CsrfConfigurer<?> csrf) {
        csrf.csrfTokenRepository(CookieCsrfTokenRepository.withHttpOnlyFalse());
        csrf.csrfTokenRequestHandler(new CsrfTokenRequestHandler() {
            @Override
            public void handle(HttpServletRequest request, HttpServletResponse response, Supplier<CsrfToken> token) {
                new XorCsrfTokenRequestAttributeHandler().handle(request, response, token);
                token.get(); // sets the cookie
            }
        });
    }
}
