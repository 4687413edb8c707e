/**
 * What instrumented code calls. These classes are defined in the bootstrap loader, so that every class sees them. They
 * run inside the JDK's own threading code, so they use no lambdas and nothing outside {@code java.base}.
 */
package dev.hotproof.boot;
