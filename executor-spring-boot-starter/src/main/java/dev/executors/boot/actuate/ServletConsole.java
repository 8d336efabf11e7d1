package dev.executors.boot.actuate;

import dev.executors.boot.actuate.ConsolePage.Csrf;
import org.springframework.boot.actuate.endpoint.annotation.ReadOperation;
import org.springframework.boot.actuate.endpoint.annotation.Selector;
import org.springframework.boot.actuate.endpoint.web.WebEndpointResponse;
import org.springframework.boot.actuate.endpoint.web.annotation.WebEndpoint;
import org.springframework.core.io.Resource;
import org.springframework.security.web.csrf.CsrfToken;
import org.springframework.util.StringUtils;
import org.springframework.web.context.request.RequestContextHolder;
import org.springframework.web.context.request.ServletRequestAttributes;

/** The {@code executorconsole} endpoint in a servlet application. */
@WebEndpoint(id = "executorconsole")
final class ServletConsole {
    private static final String TOKEN = "org.springframework.security.web.csrf.CsrfToken";

    private final ConsolePage console;

    ServletConsole(ConsolePage console) {
        this.console = console;
    }

    @ReadOperation(produces = "text/html")
    WebEndpointResponse<Resource> page() {
        // An instanceof of null loads no class, so this runs without Spring Security.
        if (RequestContextHolder.getRequestAttributes() instanceof ServletRequestAttributes current
                && current.getRequest().getAttribute(TOKEN) instanceof CsrfToken csrf) {
            boolean basic =
                    StringUtils.startsWithIgnoreCase(current.getRequest().getHeader("Authorization"), "Basic ");
            return console.page(new Csrf(csrf.getHeaderName(), csrf.getToken(), basic));
        }
        return console.page(Csrf.NONE);
    }

    @ReadOperation(produces = {"text/javascript", "text/css"})
    WebEndpointResponse<Resource> file(@Selector String file) {
        return console.file(file);
    }
}
