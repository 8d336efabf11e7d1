package dev.executors.boot.actuate;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.executors.boot.actuate.Descriptors.ErrorsDescriptor;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.springframework.boot.json.JsonWriter;
import org.springframework.context.ApplicationContext;
import org.springframework.core.io.buffer.DataBuffer;
import org.springframework.core.io.buffer.DataBufferUtils;
import org.springframework.http.HttpMethod;
import org.springframework.http.server.reactive.ServerHttpRequestDecorator;
import org.springframework.util.LinkedMultiValueMap;
import org.springframework.util.MultiValueMap;
import org.springframework.web.reactive.HandlerMapping;
import org.springframework.web.server.ServerWebExchange;
import org.springframework.web.server.WebFilter;
import org.springframework.web.server.WebFilterChain;
import org.springframework.web.servlet.HandlerInterceptor;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/**
 * Takes the body of a request for a pool before Actuator does, and hands it to the operation as one more argument, with the
 * pool's name. Actuator would read a body of any size, drop that of a DELETE, and let the query replace its keys and the name.
 */
final class RawRequest {
    /** The selector, which also tells our requests from all others. */
    static final String POOL = "poolInPath";

    // The names of the two arguments, which no query can replace.
    static final String PATH = UUID.randomUUID().toString();
    static final String BODY = UUID.randomUUID().toString();

    private RawRequest() {}

    /** An interceptor, since no filter of ours would run on a management port. */
    static final class Mvc implements HandlerInterceptor {
        private static final String VARIABLES =
                org.springframework.web.servlet.HandlerMapping.URI_TEMPLATE_VARIABLES_ATTRIBUTE;

        @Override
        public boolean preHandle(HttpServletRequest request, HttpServletResponse response, Object handler)
                throws IOException {
            if (request.getAttribute(VARIABLES) instanceof Map<?, ?> variables && variables.containsKey(POOL)) {
                Map<Object, Object> arguments = new HashMap<>(variables);
                arguments.put(PATH, variables.get(POOL));
                byte[] body = request.getInputStream().readNBytes(FlatJson.MAX_BYTES + 1);
                if (body.length > FlatJson.MAX_BYTES) {
                    refuseTooLong(response); // here, or Actuator would parse the rest
                    return false;
                }
                // A filter may have read a form already, and a chunked body has no length.
                if (body.length > 0 || request.getContentLengthLong() > 0) {
                    arguments.put(BODY, new String(body, UTF_8));
                }
                request.setAttribute(VARIABLES, arguments);
            }
            return true;
        }

        private static void refuseTooLong(HttpServletResponse response) throws IOException {
            Object errors = PlainValues.of(ErrorsDescriptor.of(List.of(FlatJson.TOO_LONG)));
            response.setStatus(HttpServletResponse.SC_BAD_REQUEST);
            response.setContentType("application/json");
            response.getOutputStream()
                    .write(JsonWriter.standard().writeToString(errors).getBytes(UTF_8));
        }
    }

    static final class WebFlux implements WebFilter {
        /** It is in the context that serves the endpoints: the application's, or that of the management port. */
        private static final String ENDPOINTS = "webEndpointReactiveHandlerMapping";

        private static final String VARIABLES = HandlerMapping.URI_TEMPLATE_VARIABLES_ATTRIBUTE;

        @Override
        public Mono<Void> filter(ServerWebExchange exchange, WebFilterChain chain) {
            ApplicationContext context = exchange.getApplicationContext();
            HttpMethod method = exchange.getRequest().getMethod();
            boolean writes = method.equals(HttpMethod.POST) || method.equals(HttpMethod.DELETE);
            if (!writes || context == null || !context.containsLocalBean(ENDPOINTS)) {
                return chain.filter(exchange);
            }
            return context.getBean(ENDPOINTS, HandlerMapping.class)
                    .getHandler(exchange)
                    .mapNotNull(handler -> exchange.getAttributeOrDefault(VARIABLES, Map.<String, String>of())
                            .get(POOL))
                    .flatMap(pool -> bodyOf(exchange).map(body -> withArguments(exchange, pool, body)))
                    .defaultIfEmpty(exchange)
                    .flatMap(chain::filter);
        }

        private static Mono<String> bodyOf(ServerWebExchange exchange) {
            Flux<DataBuffer> parts = exchange.getRequest().getBody();
            return DataBufferUtils.join(DataBufferUtils.takeUntilByteCount(parts, FlatJson.MAX_BYTES + 1))
                    .map(body -> {
                        String text = body.toString(UTF_8);
                        DataBufferUtils.release(body);
                        return text;
                    })
                    .defaultIfEmpty("");
        }

        private static ServerWebExchange withArguments(ServerWebExchange exchange, String pool, String body) {
            MultiValueMap<String, String> arguments =
                    new LinkedMultiValueMap<>(exchange.getRequest().getQueryParams());
            arguments.set(PATH, pool);
            if (!body.isEmpty()) {
                arguments.set(BODY, body);
            }
            var request = new ServerHttpRequestDecorator(exchange.getRequest()) {
                @Override
                public MultiValueMap<String, String> getQueryParams() {
                    return arguments;
                }

                @Override
                public Flux<DataBuffer> getBody() {
                    return Flux.empty();
                }
            };
            return exchange.mutate().request(request).build();
        }
    }
}
