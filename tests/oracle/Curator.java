import java.io.*;
import java.util.*;
import org.semanticweb.owlapi.apibinding.OWLManager;
import org.semanticweb.owlapi.expression.OWLEntityChecker;
import org.semanticweb.owlapi.manchestersyntax.parser.ManchesterOWLSyntaxClassExpressionParser;
import org.semanticweb.owlapi.model.*;
import org.semanticweb.owlapi.model.parameters.*;
import org.semanticweb.owlapi.util.SimpleShortFormProvider;

/** What Protégé and ROBOT do with a review folder, on their own OWLAPI 4.5. */
public class Curator extends Harness {
    static boolean hasId(OWLAxiom axiom, String id) {
        return axiom.getAnnotations().stream().anyMatch(n -> n.getValue() instanceof OWLLiteral l && l.getLiteral().equals(id));
    }

    /** status ID WORD, delete ID, correct ID SUPERCLASS or move ID. */
    static void edit(OWLOntology ontology, String[] words) throws Exception {
        OWLOntologyManager manager = ontology.getOWLOntologyManager();
        OWLDataFactory factory = manager.getOWLDataFactory();
        OWLAxiom old = ontology.getAxioms().stream().filter(a -> hasId(a, words[1])).findAny().get();
        manager.removeAxiom(ontology, old);
        switch (words[0]) {
            case "status" -> {
                Set<OWLAnnotation> notes = new HashSet<>();
                for (OWLAnnotation note : old.getAnnotations()) {
                    boolean isStatus = note.getProperty().getIRI().toString().endsWith("#status");
                    notes.add(isStatus ? factory.getOWLAnnotation(note.getProperty(), factory.getOWLLiteral(words[2])) : note);
                }
                manager.addAxiom(ontology, old.getAxiomWithoutAnnotations().getAnnotatedAxiom(notes));
            }
            case "correct" -> manager.addAxiom(ontology, factory.getOWLSubClassOfAxiom(
                ((OWLSubClassOfAxiom) old).getSubClass(), factory.getOWLClass(IRI.create(words[2])), old.getAnnotations()));
            case "move" -> {
                OWLOntology source = ontology.getDirectImports().iterator().next();
                manager.addAxiom(source, old);
                source.saveOntology();
            }
            case "delete" -> { }
            default -> throw new IllegalArgumentException(words[0]);
        }
    }

    /** Finds a name as a ROBOT template does: by short form or label, the last term winning, or else as an IRI. */
    static OWLEntityChecker checker(OWLOntology ontology) {
        Map<String, OWLEntity> named = new HashMap<>();
        for (OWLEntity entity : new TreeSet<>(ontology.getSignature(Imports.INCLUDED))) {
            String type = entity.getEntityType().getName();
            named.put(type + entity.getIRI(), entity);
            named.put(type + new SimpleShortFormProvider().getShortForm(entity), entity);
            for (OWLAnnotationAssertionAxiom axiom : ontology.getAnnotationAssertionAxioms(entity.getIRI()))
                if (axiom.getProperty().isLabel()) named.put(type + ((OWLLiteral) axiom.getValue()).getLiteral(), entity);
        }
        return (OWLEntityChecker) java.lang.reflect.Proxy.newProxyInstance(
            Curator.class.getClassLoader(), new Class<?>[] {OWLEntityChecker.class},
            (proxy, method, names) -> named.get(method.getReturnType().getSimpleName().substring(3)
                + ((String) names[0]).replaceFirst("^obo:", "http://purl.obolibrary.org/obo/")));
    }

    static void answer(String[] request) throws Exception {
        OWLOntology ontology = open(request[1]);
        OWLOntologyManager manager = ontology.getOWLOntologyManager();
        switch (request[0]) {
            case "closure" -> {  // Protégé loads in one manager, and moves the ontologies to another
                OWLOntologyManager window = OWLManager.createOWLOntologyManager();
                for (OWLOntology loaded : manager.getOntologies()) window.copyOntology(loaded, OntologyCopy.MOVE);
                for (OWLOntology part : ontology.getImportsClosure())
                    part.getLogicalAxioms().forEach(a -> row(a.getAxiomWithoutAnnotations()));
            }
            case "edit" -> {
                for (int i = 4; i < request.length; i++) edit(ontology, request[i].split(" ", 3));
                ontology.saveOntology(format(request[2]), IRI.create(new File(request[3])));
            }
            case "merge" -> {
                manager.addAxioms(ontology, open(request[2]).getAxioms());
                ontology.saveOntology();
            }
            case "unmerge" -> {
                manager.removeAxioms(ontology, open(request[2]).getAxioms());
                ontology.saveOntology();
            }
            case "cells" -> {
                var parser = new ManchesterOWLSyntaxClassExpressionParser(manager.getOWLDataFactory(), checker(ontology));
                for (int i = 2; i < request.length; i++) {
                    boolean isOneName = request[i].contains(" ") && !request[i].startsWith("(");
                    row(parser.parse(isOneName ? "'" + request[i] + "'" : request[i]));
                }
            }
            default -> throw new IllegalArgumentException(request[0]);
        }
    }

    public static void main(String[] arguments) throws Exception {
        serve(Curator::answer);
    }
}
