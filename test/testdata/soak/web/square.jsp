<%@ page session="false" %>${pageContext.request.contextPath} ${param.n * param.n}
