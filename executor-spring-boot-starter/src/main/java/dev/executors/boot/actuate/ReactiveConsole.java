package dev.executors.boot.actuate;

import dev.executors.boot.actuate.ConsolePage.Csrf;
import org.springframework.boot.actuate.endpoint.annotation.ReadOperation;
import org.springframework.boot.actuate.endpoint.annotation.Selector;
import org.springframework.boot.actuate.endpoint.web.WebEndpointResponse;
import org.springframework.boot.actuate.endpoint.web.annotation.WebEndpoint;
import org.springframework.core.io.Resource;
import org.springframework.security.web.server.csrf.CsrfToken;
import org.springframework.web.server.ServerWebExchange;
import reactor.core.publisher.Mono;
import reactor.core.scheduler.Schedulers;
import reactor.util.context.ContextView;

/** The {@code executorconsole} endpoint under WebFlux. */
@WebEndpoint(id = "executorconsole")
final class ReactiveConsole {
    private static final String TOKEN = "org.springframework.security.web.server.csrf.CsrfToken";

    private final ConsolePage console;

    ReactiveConsole(ConsolePage console) {
        this.console = console;
    }

    @ReadOperation(produces = "text/html")
    Mono<WebEndpointResponse<Resource>> page() {
        return Mono.deferContextual(ReactiveConsole::token)
                .map(ReactiveConsole::csrf)
                .defaultIfEmpty(Csrf.NONE)
                .publishOn(Schedulers.boundedElastic())
                .map(console::page);
    }

    @ReadOperation(produces = {"text/javascript", "text/css"})
    WebEndpointResponse<Resource> file(@Selector String file) {
        return console.file(file);
    }

    /** Spring Security puts the exchange in the context, and the token in the exchange. */
    private static Mono<Object> token(ContextView context) {
        return Mono.justOrEmpty(context.<ServerWebExchange>getOrEmpty(ServerWebExchange.class))
                .flatMap(exchange -> exchange.getAttributeOrDefault(TOKEN, Mono.empty()));
    }

    /** It takes an Object, so that this class can be inspected without Spring Security. */
    private static Csrf csrf(Object found) {
        CsrfToken token = (CsrfToken) found;
        return new Csrf(token.getHeaderName(), token.getToken(), false);
    }
}
