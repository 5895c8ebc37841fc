import java.io.*;
import java.nio.file.*;
import java.util.*;
import java.util.stream.*;
import javax.xml.parsers.DocumentBuilderFactory;
import org.semanticweb.elk.owlapi.ElkReasonerFactory;
import org.semanticweb.owlapi.apibinding.OWLManager;
import org.semanticweb.owlapi.formats.*;
import org.semanticweb.owlapi.model.*;
import org.semanticweb.owlapi.model.parameters.Imports;
import org.semanticweb.owlapi.reasoner.*;
import org.w3c.dom.*;

/** OWLAPI, HermiT and ELK as outside judges. Reads one tab-separated request a line. */
public class Oracle {
    static final PrintStream OUT = new PrintStream(System.out, true, java.nio.charset.StandardCharsets.UTF_8);

    /** Opens a file as Protégé does, through the catalog beside it, but never over the network. */
    static OWLOntology open(String path, boolean imports) throws Exception {
        File file = new File(path).getAbsoluteFile();
        File catalog = new File(file.getParentFile(), "catalog-v001.xml");
        Map<String, IRI> entries = new HashMap<>();
        if (imports && catalog.exists()) {
            NodeList uris = DocumentBuilderFactory.newInstance().newDocumentBuilder().parse(catalog).getElementsByTagName("uri");
            for (int i = 0; i < uris.getLength(); i++) {
                Element uri = (Element) uris.item(i);
                entries.put(uri.getAttribute("name"), IRI.create(catalog.toURI().resolve(uri.getAttribute("uri"))));
            }
        }
        OWLOntologyManager manager = OWLManager.createOWLOntologyManager();
        IRI nowhere = IRI.create(new File(file.getParentFile(), "not-in-the-catalog"));
        manager.getIRIMappers().add((OWLOntologyIRIMapper) iri -> entries.getOrDefault(iri.toString(), nowhere));
        if (!imports) {
            manager.setOntologyLoaderConfiguration(manager.getOntologyLoaderConfiguration()
                .setMissingImportHandlingStrategy(MissingImportHandlingStrategy.SILENT));
        }
        return manager.loadOntologyFromOntologyDocument(file);
    }

    static void row(Object... cells) {
        OUT.println(Stream.of(cells).map(c -> c.toString().replaceAll("[\t\r\n]", " ")).collect(Collectors.joining("\t")));
    }

    static Object value(OWLAnnotationValue value) {
        return value instanceof OWLLiteral ? ((OWLLiteral) value).getLiteral() : value;
    }

    static void save(OWLOntology ontology, String syntax, String path) throws Exception {
        OWLDocumentFormat format = switch (syntax) {
            case "rdfxml" -> new RDFXMLDocumentFormat();
            case "owlxml" -> new OWLXMLDocumentFormat();
            case "turtle" -> new TurtleDocumentFormat();
            case "manchester" -> new ManchesterSyntaxDocumentFormat();
            case "obo" -> new OBODocumentFormat();
            default -> new FunctionalSyntaxDocumentFormat();
        };
        ontology.saveOntology(format, IRI.create(new File(path)));
    }

    /** What a curator does to a suggestion in Protégé: status ID WORD, delete ID, correct ID SUPERCLASS, move ID. */
    static void edit(OWLOntology ontology, String[] words) throws Exception {
        OWLDataFactory factory = ontology.getOWLOntologyManager().getOWLDataFactory();
        OWLAxiom old = ontology.logicalAxioms()
            .filter(a -> a.annotations().anyMatch(n -> value(n.getValue()).equals(words[1]))).findAny().get();
        ontology.remove(old);
        switch (words[0]) {
            case "status" -> ontology.add(old.getAxiomWithoutAnnotations().<OWLAxiom>getAnnotatedAxiom(old.annotations().map(
                n -> n.getProperty().getIRI().toString().endsWith("#status")
                    ? factory.getOWLAnnotation(n.getProperty(), factory.getOWLLiteral(words[2])) : n)));
            case "correct" -> ontology.add(factory.getOWLSubClassOfAxiom(((OWLSubClassOfAxiom) old).getSubClass(),
                factory.getOWLClass(words[2]), old.annotations().toList()));
            case "move" -> {
                OWLOntology source = ontology.directImports().findAny().get();
                source.add(old);
                source.saveOntology();
            }
            case "delete" -> { }
            default -> throw new IllegalArgumentException(words[0]);
        }
    }

    static void answer(String[] request) throws Exception {
        OWLOntology ontology = open(request[1], !request[0].equals("axioms"));
        switch (request[0]) {
            case "axioms", "closure" -> ontology.logicalAxioms(Imports.INCLUDED).forEach(a -> row(a.getAxiomWithoutAnnotations()));
            case "annotations" -> ontology.logicalAxioms().forEach(a -> a.annotations().forEach(
                n -> row(a.getAxiomWithoutAnnotations(), n.getProperty().getIRI(), value(n.getValue()))));
            case "labels" -> ontology.axioms(AxiomType.ANNOTATION_ASSERTION, Imports.INCLUDED)
                .filter(a -> a.getProperty().isLabel()).forEach(a -> row(a.getSubject(), value(a.getValue())));
            case "save" -> save(ontology, request[2], request[3]);
            case "merge" -> {
                ontology.addAxioms(open(request[2], false).axioms());
                ontology.saveOntology();
            }
            case "edit" -> {
                for (int i = 4; i < request.length; i++) edit(ontology, request[i].split(" ", 3));
                save(ontology, request[2], request[3]);
            }
            case "hermit" -> {
                OWLReasoner hermit = new org.semanticweb.HermiT.ReasonerFactory().createReasoner(ontology);
                if (!hermit.isConsistent()) row("inconsistent");
                else open(request[2], false).logicalAxioms().filter(hermit::isEntailed).forEach(a -> row(a));
            }
            case "time-elk" -> {
                long start = System.nanoTime();
                OWLReasoner elk = new ElkReasonerFactory().createReasoner(ontology);
                elk.precomputeInferences(InferenceType.CLASS_HIERARCHY);
                row((System.nanoTime() - start) / 1e9);
                elk.dispose();
            }
            default -> throw new IllegalArgumentException(request[0]);
        }
    }

    public static void main(String[] arguments) throws Exception {
        System.setOut(System.err);
        BufferedReader in = new BufferedReader(new InputStreamReader(System.in, "UTF-8"));
        for (String line; (line = in.readLine()) != null; ) {
            try {
                answer(line.split("\t"));
                row("=done");
            } catch (Exception error) {
                row("=failed", error);
            }
        }
        System.exit(0);
    }
}
