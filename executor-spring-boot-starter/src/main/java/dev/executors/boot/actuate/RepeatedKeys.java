package dev.executors.boot.actuate;

import static org.springframework.web.context.request.RequestAttributes.SCOPE_REQUEST;

import java.lang.reflect.Type;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;
import org.springframework.core.MethodParameter;
import org.springframework.http.HttpInputMessage;
import org.springframework.http.HttpMethod;
import org.springframework.http.converter.HttpMessageConverter;
import org.springframework.http.server.reactive.ServerHttpRequest;
import org.springframework.http.server.reactive.ServerHttpRequestDecorator;
import org.springframework.util.LinkedMultiValueMap;
import org.springframework.util.MultiValueMap;
import org.springframework.web.bind.annotation.ControllerAdvice;
import org.springframework.web.context.request.RequestAttributes;
import org.springframework.web.context.request.RequestContextHolder;
import org.springframework.web.server.ServerWebExchange;
import org.springframework.web.server.WebFilter;
import org.springframework.web.server.WebFilterChain;
import org.springframework.web.servlet.HandlerMapping;
import org.springframework.web.servlet.mvc.method.annotation.RequestBodyAdviceAdapter;
import reactor.core.publisher.Mono;

/**
 * Keeps every value of a key that a request gives more than once. Actuator merges path, query and body into one map, where
 * one value replaces the other in silence. So the keys of two of the three get a prefix until they are past that merge.
 */
final class RepeatedKeys {
    private static final String POOL = "poolInPath";
    private static final String PATH = "\0path ";
    private static final String BODY = "\0body ";
    private static final String QUERY = "\0query ";

    private RepeatedKeys() {}

    /** The fields among Actuator's arguments. A key that came with different values has a list of them. */
    static Map<String, Object> fields(Map<String, Object> arguments) {
        Map<String, Object> fields = new TreeMap<>();
        arguments.forEach((marked, value) -> {
            String key = unmarked(marked);
            boolean differs = fields.containsKey(key) && !Objects.equals(fields.get(key), value);
            fields.put(key, differs ? together(fields.get(key), value) : value);
        });
        // A selector stays only if a field contradicts it, so that the request is refused.
        for (String selector : List.of(POOL, "viewInPath")) {
            if (!(fields.get(selector) instanceof List)) {
                fields.remove(selector);
            }
        }
        return fields;
    }

    private static String unmarked(String key) {
        return key.startsWith(PATH) || key.startsWith(BODY) || key.startsWith(QUERY)
                ? key.substring(key.indexOf(' ') + 1)
                : key;
    }

    private static List<@Nullable Object> together(@Nullable Object earlier, @Nullable Object later) {
        List<@Nullable Object> values = new ArrayList<>();
        add(earlier, values);
        add(later, values);
        return values;
    }

    private static void add(@Nullable Object value, List<@Nullable Object> values) {
        if (value instanceof List<?> several) {
            values.addAll(several);
        } else {
            values.add(value);
        }
    }

    /** Marks the body and the path under Spring MVC, where no filter of ours would run on a management port. */
    @ControllerAdvice
    static final class Mvc extends RequestBodyAdviceAdapter {
        private static final String VARIABLES = HandlerMapping.URI_TEMPLATE_VARIABLES_ATTRIBUTE;

        @Override
        public boolean supports(MethodParameter parameter, Type type, Class<? extends HttpMessageConverter<?>> reader) {
            return parameter.getParameterType() == Map.class;
        }

        @Override
        public Object afterBodyRead(
                Object body,
                HttpInputMessage message,
                MethodParameter parameter,
                Type type,
                Class<? extends HttpMessageConverter<?>> reader) {
            if (!markPathIfOurs() || !(body instanceof Map<?, ?> fields)) {
                return body;
            }
            Map<String, @Nullable Object> marked = new LinkedHashMap<>();
            fields.forEach((key, value) -> marked.put(BODY + key, value));
            return marked;
        }

        @Override
        public @Nullable Object handleEmptyBody(
                @Nullable Object body,
                HttpInputMessage message,
                MethodParameter parameter,
                Type type,
                Class<? extends HttpMessageConverter<?>> reader) {
            markPathIfOurs();
            return body;
        }

        private static boolean markPathIfOurs() {
            RequestAttributes request = RequestContextHolder.getRequestAttributes();
            if (request == null
                    || !(request.getAttribute(VARIABLES, SCOPE_REQUEST) instanceof Map<?, ?> variables)
                    || !variables.containsKey(POOL)) {
                return false;
            }
            Map<Object, @Nullable Object> marked = new LinkedHashMap<>(variables);
            marked.put(PATH + POOL, variables.get(POOL));
            request.setAttribute(VARIABLES, marked, SCOPE_REQUEST);
            return true;
        }
    }

    /** Marks the query and the path under WebFlux, which has no advice for a body. */
    static final class WebFlux implements WebFilter {
        private static final String VARIABLES =
                org.springframework.web.reactive.HandlerMapping.URI_TEMPLATE_VARIABLES_ATTRIBUTE;

        @Override
        public Mono<Void> filter(ServerWebExchange exchange, WebFilterChain chain) {
            HttpMethod method = exchange.getRequest().getMethod();
            return chain.filter(
                    method.equals(HttpMethod.POST) || method.equals(HttpMethod.DELETE)
                            ? exchange.mutate().request(marking(exchange)).build()
                            : exchange);
        }

        /** Whether the request is ours is known only later, once it has been given a handler. */
        private static ServerHttpRequest marking(ServerWebExchange exchange) {
            return new ServerHttpRequestDecorator(exchange.getRequest()) {
                @Override
                public MultiValueMap<String, String> getQueryParams() {
                    Map<String, String> variables = exchange.getAttributeOrDefault(VARIABLES, Map.of());
                    String pool = variables.get(POOL);
                    if (pool == null) {
                        return super.getQueryParams();
                    }
                    MultiValueMap<String, String> marked = new LinkedMultiValueMap<>();
                    super.getQueryParams().forEach((key, values) -> marked.put(QUERY + key, values));
                    marked.add(PATH + POOL, pool);
                    return marked;
                }
            };
        }
    }
}
