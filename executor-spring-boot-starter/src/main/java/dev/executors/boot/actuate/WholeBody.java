package dev.executors.boot.actuate;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.lang.reflect.Type;
import java.util.Map;
import java.util.Optional;
import org.springframework.boot.json.JsonParseException;
import org.springframework.boot.json.JsonParser;
import org.springframework.boot.json.JsonParserFactory;
import org.springframework.core.MethodParameter;
import org.springframework.core.io.buffer.DataBuffer;
import org.springframework.core.io.buffer.DataBufferLimitException;
import org.springframework.core.io.buffer.DataBufferUtils;
import org.springframework.http.HttpHeaders;
import org.springframework.http.HttpInputMessage;
import org.springframework.http.HttpMethod;
import org.springframework.http.converter.HttpMessageConverter;
import org.springframework.http.converter.HttpMessageNotReadableException;
import org.springframework.http.server.reactive.ServerHttpRequestDecorator;
import org.springframework.web.bind.annotation.ControllerAdvice;
import org.springframework.web.context.request.RequestContextHolder;
import org.springframework.web.context.request.ServletRequestAttributes;
import org.springframework.web.server.ServerWebExchange;
import org.springframework.web.server.ServerWebInputException;
import org.springframework.web.server.WebFilter;
import org.springframework.web.server.WebFilterChain;
import org.springframework.web.servlet.mvc.method.annotation.RequestBodyAdviceAdapter;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/** Refuses a body that Actuator would read only in part, or that is too long to read at all. */
final class WholeBody {
    private static final int MAX_BYTES = 64 * 1024;
    private static final String TOO_LONG = "it is longer than " + MAX_BYTES + " bytes";

    private WholeBody() {}

    /** What is wrong with a body, of the faults that Actuator would not find. */
    static Optional<String> fault(byte[] body) {
        return body.length > MAX_BYTES ? Optional.of(TOO_LONG) : trailingText(new String(body, UTF_8));
    }

    /** Boot 3's parser ignores what follows the first value. Inside a list it does not, so this wraps the body in one. */
    private static Optional<String> trailingText(String body) {
        JsonParser parser = JsonParserFactory.getJsonParser();
        boolean startsWithObject = false;
        try {
            parser.parseMap(body);
            startsWithObject = true;
            if (parser.parseList("[" + body + ",0]").size() == 2) {
                return Optional.empty();
            }
        } catch (JsonParseException e) {
            // If the first call failed, Actuator will report it.
        }
        return startsWithObject ? Optional.of("there is text after the object") : Optional.empty();
    }

    /** Checks under Spring MVC. */
    @ControllerAdvice
    static final class Mvc extends RequestBodyAdviceAdapter {
        @Override
        public boolean supports(MethodParameter parameter, Type type, Class<? extends HttpMessageConverter<?>> reader) {
            return parameter.getParameterType() == Map.class
                    && RequestContextHolder.getRequestAttributes() instanceof ServletRequestAttributes current
                    && UnreadableBody.Mvc.isOurs(current.getRequest());
        }

        @Override
        public HttpInputMessage beforeBodyRead(
                HttpInputMessage message,
                MethodParameter parameter,
                Type type,
                Class<? extends HttpMessageConverter<?>> reader)
                throws IOException {
            byte[] body = message.getBody().readNBytes(MAX_BYTES + 1);
            Optional<String> fault = fault(body);
            if (fault.isPresent()) {
                throw new HttpMessageNotReadableException(fault.get(), message);
            }
            return new HttpInputMessage() {
                @Override
                public InputStream getBody() {
                    return new ByteArrayInputStream(body);
                }

                @Override
                public HttpHeaders getHeaders() {
                    return message.getHeaders();
                }
            };
        }
    }

    /** Checks under WebFlux. Whether a request is ours is known only by the time that its body is read. */
    static final class WebFlux implements WebFilter {
        @Override
        public Mono<Void> filter(ServerWebExchange exchange, WebFilterChain chain) {
            if (!exchange.getRequest().getMethod().equals(HttpMethod.POST)) {
                return chain.filter(exchange);
            }
            var checking = new ServerHttpRequestDecorator(exchange.getRequest()) {
                @Override
                public Flux<DataBuffer> getBody() {
                    return UnreadableBody.WebFlux.isOurs(exchange) ? checked(super.getBody()) : super.getBody();
                }
            };
            return chain.filter(exchange.mutate().request(checking).build());
        }

        private static Flux<DataBuffer> checked(Flux<DataBuffer> parts) {
            return DataBufferUtils.join(parts, MAX_BYTES)
                    .onErrorMap(DataBufferLimitException.class, e -> refusal(TOO_LONG))
                    .doOnNext(body -> trailingText(body.toString(UTF_8)).ifPresent(fault -> {
                        DataBufferUtils.release(body);
                        throw refusal(fault);
                    }))
                    .flux();
        }

        private static ServerWebInputException refusal(String fault) {
            return new ServerWebInputException(fault, null, new IllegalArgumentException(fault));
        }
    }
}
