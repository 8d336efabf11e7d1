package dev.executors.boot.adapters.internal.web;

import dev.executors.boot.internal.Logs;
import dev.executors.internal.observe.WorkInFlight;
import jakarta.servlet.AsyncContext;
import jakarta.servlet.AsyncEvent;
import jakarta.servlet.AsyncListener;
import jakarta.servlet.FilterChain;
import jakarta.servlet.ServletException;
import jakarta.servlet.ServletRequest;
import jakarta.servlet.ServletResponse;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import org.springframework.util.StringUtils;
import org.springframework.web.servlet.DispatcherServlet;

/** One request as a piece of work. An asynchronous one is timed while it holds its first thread, and counted when it ends. */
final class NotedRequest implements AsyncListener {
    static final String ATTRIBUTE = NotedRequest.class.getName();

    /** A body of more bytes than this takes as long as the client likes. */
    private static final long UPLOAD_BYTES = 1 << 20;

    private final Routes routes;
    private final HttpServletResponse response;
    private final WorkInFlight.Piece piece;
    private final boolean upload;

    /** A diagnosis or a heap dump is slow by design, and a 503 of the health endpoint is an answer. */
    private volatile boolean actuators;

    private NotedRequest(Routes routes, HttpServletRequest request, HttpServletResponse response) {
        this.routes = routes;
        this.response = response;
        this.upload = !"GET".equals(request.getMethod())
                && (request.getContentLengthLong() > UPLOAD_BYTES
                        || StringUtils.startsWithIgnoreCase(request.getContentType(), "multipart/"));
        this.piece = routes.work.begin(routes.name(request.getMethod(), Routes.NO_ROUTE));
        piece.longWhen(this::isLongByDesign);
    }

    /** Notes a request from the first filter on, so that one that is held before its handler is known is seen too. */
    static void filter(Routes routes, ServletRequest request, ServletResponse response, FilterChain chain)
            throws IOException, ServletException {
        NotedRequest noted = new NotedRequest(routes, (HttpServletRequest) request, (HttpServletResponse) response);
        try {
            request.setAttribute(ATTRIBUTE, noted);
            chain.doFilter(request, response);
            noted.returned(request);
        } catch (Throwable thrown) {
            Throwable cause = thrown instanceof ServletException ? thrown.getCause() : null;
            noted.piece.fail(cause != null ? cause : thrown);
            throw thrown;
        }
    }

    /** Once a part of the answer has been sent, it is a stream or a download. */
    private boolean isLongByDesign() {
        try {
            return upload || actuators || response.isCommitted();
        } catch (RuntimeException recycled) {
            return true; // It has just ended.
        }
    }

    /** Returns false if its route's limit turns it away. Only its first handler names it: not one that it is forwarded to. */
    boolean admit(String method, String pattern) {
        if (routes.isActuators(pattern)) {
            actuators = true;
        }
        piece.traceAs(Logs.traceIdIn(Logs::mdcValue));
        return piece.admitAs(routes.name(method, pattern));
    }

    private void returned(ServletRequest request) {
        if (request.isAsyncStarted()) {
            piece.leaveThread();
            awaitEnd(request);
        } else if (hasFailed()
                && request.getAttribute(DispatcherServlet.EXCEPTION_ATTRIBUTE) instanceof Throwable handled) {
            piece.fail(handled);
        } else {
            piece.end(hasFailed());
        }
    }

    /** One with no timeout may never end, as on Jetty when a stream's client leaves. It must not use up its route's limit. */
    private void awaitEnd(ServletRequest request) {
        try {
            AsyncContext async = request.getAsyncContext();
            if (async.getTimeout() > 0) {
                async.addListener(this);
            } else {
                piece.end(false);
            }
        } catch (IllegalStateException justEnded) {
            piece.end(false);
        }
    }

    private boolean hasFailed() {
        return response.getStatus() >= 500 && !actuators;
    }

    @Override
    public void onComplete(AsyncEvent event) {
        piece.end(hasFailed());
    }

    /** That is how a long poll ends, although Spring answers 503. */
    @Override
    public void onTimeout(AsyncEvent event) {
        piece.end(false);
    }

    /** A stream ends when its client leaves. */
    @Override
    public void onError(AsyncEvent event) {
        piece.end(!(event.getThrowable() instanceof IOException));
    }

    @Override
    public void onStartAsync(AsyncEvent event) {
        event.getAsyncContext().addListener(this);
    }
}
