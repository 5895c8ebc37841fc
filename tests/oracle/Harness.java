import java.io.*;
import java.net.URI;
import java.nio.charset.StandardCharsets;
import java.util.*;
import java.util.stream.*;
import javax.xml.parsers.DocumentBuilderFactory;
import org.semanticweb.owlapi.apibinding.OWLManager;
import org.semanticweb.owlapi.formats.*;
import org.semanticweb.owlapi.model.*;
import org.w3c.dom.*;

/** What the programs in this folder share. It compiles against OWLAPI 4.5 and 5.1 alike. */
class Harness {
    private static final PrintStream OUT = new PrintStream(System.out, false, StandardCharsets.UTF_8);

    interface Program {
        void answer(String[] request) throws Exception;
    }

    /** Reads one tab-separated request a line, and ends each answer with `=done` or `=failed`. */
    static void serve(Program program) throws IOException {
        System.setOut(System.err);
        BufferedReader in = new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
        for (String line; (line = in.readLine()) != null; OUT.flush()) {
            try {
                program.answer(line.split("\t"));
                row("=done");
            } catch (Exception | LinkageError error) {
                row("=failed", error);
            }
        }
        System.exit(0);
    }

    static void row(Object... cells) {
        OUT.println(Stream.of(cells).map(c -> c.toString().replaceAll("[\t\r\n]", " ")).collect(Collectors.joining("\t")));
    }

    /** Opens a file as Protégé does, through the catalog beside it. A missing import is an error. */
    static OWLOntology open(String path) throws Exception {
        return open(path, MissingImportHandlingStrategy.THROW_EXCEPTION, new File(path).getAbsoluteFile().getParentFile());
    }

    static OWLOntology openWithoutImports(String path) throws Exception {
        return open(path, MissingImportHandlingStrategy.SILENT);
    }

    /** With the imports that the catalogs in these folders list, and never over the network. */
    static OWLOntology open(String path, MissingImportHandlingStrategy missing, File... folders) throws Exception {
        Map<String, IRI> entries = new HashMap<>();
        for (File folder : folders) {
            File catalog = new File(folder, "catalog-v001.xml");
            if (!catalog.exists()) continue;
            NodeList uris = DocumentBuilderFactory.newInstance().newDocumentBuilder().parse(catalog).getElementsByTagName("uri");
            for (int i = 0; i < uris.getLength(); i++) {
                Element uri = (Element) uris.item(i);
                URI place = catalog.toURI().resolve(uri.getAttribute("uri"));
                if (place.getScheme().equals("file")) entries.putIfAbsent(uri.getAttribute("name"), IRI.create(place));
            }
        }
        OWLOntologyManager manager = OWLManager.createOWLOntologyManager();
        IRI nowhere = IRI.create(new File(path + ".no-import"));
        manager.getIRIMappers().add((OWLOntologyIRIMapper) iri -> entries.getOrDefault(iri.toString(), nowhere));
        manager.setOntologyLoaderConfiguration(manager.getOntologyLoaderConfiguration().setMissingImportHandlingStrategy(missing));
        return manager.loadOntologyFromOntologyDocument(new File(path).getAbsoluteFile());
    }

    /** The syntax's name in any case, with or without its slash. */
    static OWLDocumentFormat format(String syntax) {
        return switch (syntax.toLowerCase(Locale.ROOT).replace("/", "")) {
            case "rdfxml" -> new RDFXMLDocumentFormat();
            case "owlxml" -> new OWLXMLDocumentFormat();
            case "turtle" -> new TurtleDocumentFormat();
            case "manchester" -> new ManchesterSyntaxDocumentFormat();
            case "obo" -> new OBODocumentFormat();
            case "functional" -> new FunctionalSyntaxDocumentFormat();
            default -> throw new IllegalArgumentException(syntax);
        };
    }
}
